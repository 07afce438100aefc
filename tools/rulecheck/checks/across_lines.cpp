#include "tools/rulecheck/checks/across_lines.h"

#include <algorithm>
#include <utility>

#include "tools/rulecheck/checks/path_checks.h"

namespace edgeutils::rulecheck {

ChecksAcrossLines::ChecksAcrossLines(const Checks& checks) : each_batch_(checks) {
  at_end_.allow_empty = checks.allow_empty;
  at_end_.unique = std::exchange(each_batch_.unique, {});
  at_end_.references = std::exchange(each_batch_.references, {});
  const auto is_on_lines = [](const ItemLimit& limit) { return limit.path.steps().empty(); };
  for (const auto limits : {&Checks::min_items, &Checks::max_items}) {
    std::copy_if((checks.*limits).begin(), (checks.*limits).end(),
                 std::back_inserter(at_end_.*limits), is_on_lines);
    counts_lines_ |= std::erase_if(each_batch_.*limits, is_on_lines) > 0;
  }
  const auto keep = [&](const document::Path& path) {
    std::span steps(path.steps());
    if (!steps.empty() && steps[0].each) steps = steps.subspan(1);
    if (steps.empty() || steps[0].each) {
      keeps_whole_lines_ = true;
    } else {
      keys_.insert(steps[0].key);
    }
  };
  std::for_each(at_end_.unique.begin(), at_end_.unique.end(), keep);
  for (const Reference& reference : at_end_.references) {
    keep(reference.from);
    keep(reference.to);
  }
}

// The hash keeps different lines different, for the message about a count of repeated ones.
Value ChecksAcrossLines::reduced(Value line) const {
  constexpr std::size_t kFitsInAValue = 10'000'000'000'000'000;
  if (keeps_whole_lines_ || (!line.is_object() && !keys_.empty())) return line;
  Value rest = counts_lines_ ? Value::unsigned_integer(hash_value(line) % kFitsInAValue) : Value();
  if (!keys_.empty()) {
    std::vector<document::Member> members;
    if (counts_lines_) members.push_back({Value::string(""), std::move(rest)});
    for (document::Member& member : line.members()) {
      if (keys_.contains(member.name())) members.push_back(std::move(member));
    }
    rest = Value::object(members);
  }
  rest.set_position(line.position());
  return rest;
}

void ChecksAcrossLines::add(Source& batch, Findings& findings) {
  const auto held = std::stable_partition(findings.begin(), findings.end(),
                                          [](const Finding& one) { return one.id != "no-match"; });
  if (!unmatched_) unmatched_.emplace(held, findings.end());
  std::erase_if(*unmatched_, [&](const Finding& earlier) {
    return std::none_of(held, findings.end(),
                        [&](const Finding& again) { return again.message == earlier.message; });
  });
  findings.erase(held, findings.end());
  kept_.name = batch.name;
  if (keys_.empty() && !keeps_whole_lines_ && !counts_lines_) return;
  for (Value& line : batch.documents.items()) kept_.documents.push_back(reduced(std::move(line)));
}

Findings ChecksAcrossLines::finish() {
  Findings findings = unmatched_.value_or(Findings());
  if (kept_.is_parsed()) check_paths(kept_, at_end_, findings);
  return findings;
}

}  // namespace edgeutils::rulecheck
