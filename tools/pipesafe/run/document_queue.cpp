#include "tools/pipesafe/run/document_queue.h"

#include <algorithm>
#include <utility>

namespace edgeutils::pipesafe {

void DocumentQueue::add(const std::string& name, std::string line) {
  constexpr std::size_t kMostWaiting = 4;
  Documents& documents = by_name_[name];
  documents.refused.clear();
  documents.untried.push_back(std::move(line));
  if (documents.untried.size() > kMostWaiting) documents.untried.pop_front();
}

std::optional<std::string> DocumentQueue::next_input() {
  std::string input;
  bool any_new = false;
  for (auto& [name, documents] : by_name_) {
    documents.on_trial = !documents.untried.empty() && !(one_at_a_time_ && any_new);
    any_new = any_new || documents.on_trial;
    const std::string& line = documents.on_trial ? documents.untried.back() : documents.delivered;
    if (!line.empty()) input += line + '\n';
  }
  return any_new ? std::optional(input) : std::nullopt;
}

void DocumentQueue::settle(bool delivered) {
  const auto on_trial = std::count_if(by_name_.begin(), by_name_.end(),
                                      [](const auto& each) { return each.second.on_trial; });
  for (auto& [name, documents] : by_name_) {
    if (!std::exchange(documents.on_trial, false)) continue;
    if (delivered) {
      documents.delivered = std::move(documents.untried.back());
      documents.untried.clear();
    } else if (on_trial == 1) {
      if (documents.refused.empty()) documents.refused = std::move(documents.untried.back());
      documents.untried.pop_back();
    }
  }
  one_at_a_time_ = !delivered && has_untried();
}

bool DocumentQueue::has_untried() const {
  return std::any_of(by_name_.begin(), by_name_.end(),
                     [](const auto& each) { return !each.second.untried.empty(); });
}

void DocumentQueue::forget_refusals() {
  for (auto& [name, documents] : by_name_) {
    if (!documents.refused.empty())
      documents.untried.push_back(std::exchange(documents.refused, ""));
  }
}

}  // namespace edgeutils::pipesafe
