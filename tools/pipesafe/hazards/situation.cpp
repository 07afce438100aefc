#include "tools/pipesafe/hazards/situation.h"

#include <algorithm>

#include "tools/pipesafe/hazards/file_names.h"
#include "tools/pipesafe/hazards/words.h"

namespace edgeutils::pipesafe {

const shell::Pipeline* Situation::next_user_of(std::string_view path) const {
  const auto nearby = following.first(std::min<std::size_t>(following.size(), 8));
  const auto found = std::find_if(nearby.begin(), nearby.end(), [&](const shell::Pipeline& next) {
    return mentions(next.span.of(source), path);
  });
  return found == nearby.end() ? nullptr : &*found;
}

bool Situation::holds_state(std::string_view path) const {
  if (host.disposable == Host::Disposable::all_files) return false;
  if (survey->holds_no_state(path) || survey->is_moved(path) || is_dated(path)) return false;
  if (path.find_first_of("/$~") == 0) return true;
  const bool handed_on = status != StatusUse::ignored && next_user_of(path) != nullptr;
  return host.disposable == Host::Disposable::none && !handed_on;
}

std::string_view opening_of(const shell::Pipeline& pipeline, std::string_view source) {
  constexpr std::size_t kLongest = 200;
  return pipeline.span.of(source).substr(0, kLongest);
}

bool starts_with_test(const shell::Pipeline& pipeline, std::string_view source) {
  std::string_view text = opening_of(pipeline, source);
  return listed(take_word(text), "if case test [ [[");
}

}  // namespace edgeutils::pipesafe
