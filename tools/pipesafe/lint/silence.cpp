#include "tools/pipesafe/lint/silence.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/base/text.h"
#include "tools/pipesafe/hazards/words.h"

namespace edgeutils::pipesafe {
namespace {

std::vector<std::string_view> rules_named(std::string_view text, std::string_view directive) {
  std::vector<std::string_view> rules;
  constexpr std::string_view kMark = "pipesafe";
  for (auto at = text.find(kMark); at != std::string_view::npos; at = text.find(kMark, at + 1)) {
    if (!trim(text.substr(0, at)).ends_with('#')) continue;
    std::string_view rest = text.substr(at + kMark.size());
    if (rest.starts_with(':')) rest.remove_prefix(1);
    const std::string_view word = take_word(rest);
    if (!word.starts_with(directive)) continue;
    for (const std::string_view name : split(word.substr(directive.size()), ',')) {
      rules.push_back(name);
    }
  }
  return rules;
}

// The `silence=` comments of a file, found once so that each hazard costs only a look-up.
class SilencingComments {
 public:
  explicit SilencingComments(std::string_view text) {
    std::vector<std::string_view> above;  // Named in the comment lines just before this line.
    for (const std::string_view line : split(text, '\n')) {
      for (const std::string_view rule : rules_named(line, "silence=")) {
        if (!any_listed(above, rule) && std::count(rule::kAll.begin(), rule::kAll.end(), rule) > 0)
          above.push_back(rule);
      }
      by_line_start_[static_cast<std::size_t>(line.data() - text.data())] = above;
      if (!trim(line).starts_with('#')) above.clear();
    }
  }

  // Whether the rule is named on the lines from `begin` to `end`, or in the comments above them.
  [[nodiscard]] bool silence(std::string_view rule, std::size_t begin, std::size_t end) const {
    return std::any_of(std::prev(by_line_start_.upper_bound(begin)),
                       by_line_start_.upper_bound(std::max(begin, end)),
                       [&](const auto& line) { return any_listed(line.second, rule); });
  }

 private:
  std::map<std::size_t, std::vector<std::string_view>> by_line_start_;
};

}  // namespace

void drop_silenced(Hazards& hazards, std::string_view text) {
  if (hazards.empty() || !mentions(text, "pipesafe")) return;
  const std::vector<std::string_view> in_file = rules_named(text, "silence-file=");
  const std::set<std::string_view> everywhere(in_file.begin(), in_file.end());
  const SilencingComments comments(text);
  std::erase_if(hazards, [&](const Hazard& hazard) {
    return everywhere.contains(hazard.rule) ||
           comments.silence(hazard.rule, hazard.begin, hazard.end) ||
           (hazard.anchor != std::string::npos &&
            comments.silence(hazard.rule, hazard.anchor, hazard.anchor));
  });
}

}  // namespace edgeutils::pipesafe
