#include "tools/pipesafe/lint/silence.h"

#include <algorithm>

#include "common/base/text.h"
#include "tools/pipesafe/lint/words.h"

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

std::size_t start_of_line(std::string_view text, std::size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
}

// The whole lines from `begin` to `end`, and the comment lines above them.
std::string_view with_comments_above(std::string_view text, std::size_t begin, std::size_t end) {
  begin = start_of_line(text, begin);
  while (begin > 0) {
    const std::size_t above = start_of_line(text, begin - 1);
    if (!trim(text.substr(above, begin - above)).starts_with('#')) break;
    begin = above;
  }
  return text.substr(0, text.find('\n', end)).substr(begin);
}

}  // namespace

void drop_silenced(Hazards& hazards, std::string_view text) {
  if (hazards.empty() || !mentions(text, "pipesafe")) return;
  const std::vector<std::string_view> everywhere = rules_named(text, "silence-file=");
  std::erase_if(hazards, [&](const Hazard& hazard) {
    const auto silenced_at = [&](std::size_t begin, std::size_t end) {
      return any_listed(rules_named(with_comments_above(text, begin, end), "silence="),
                        hazard.rule);
    };
    return any_listed(everywhere, hazard.rule) ||
           silenced_at(hazard.begin, std::max(hazard.begin, hazard.end)) ||
           (hazard.anchor != std::string::npos && silenced_at(hazard.anchor, hazard.anchor));
  });
}

}  // namespace edgeutils::pipesafe
