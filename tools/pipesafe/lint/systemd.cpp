#include <algorithm>

#include "common/base/text.h"
#include "tools/pipesafe/hazards/words.h"
#include "tools/pipesafe/lint/formats.h"

namespace edgeutils::pipesafe {
namespace {

void check_exec_line(const Snippet& value, Hazards& hazards) {
  const Host host{.how_to_set_pipefail = "start it as /bin/bash -o pipefail -c '...'"};
  const std::size_t program = std::min(value.text.find_first_not_of(" \t@-:+!"), value.text.size());
  const std::string_view prefixes = std::string_view(value.text).substr(0, program);
  std::vector<Snippet> words = split_quoted(without_doubling(value.from(program), "$%"), " \t");
  if (mentions(prefixes, "@") && words.size() > 1) words.erase(words.begin() + 1);

  const std::size_t first = hazards.size();
  check_command_line(words, host, hazards);
  if (!mentions(prefixes, "-")) return;
  // The unit says that this command's failure does not count.
  hazards.erase(
      std::remove_if(hazards.begin() + static_cast<std::ptrdiff_t>(first), hazards.end(),
                     [](const Hazard& hazard) { return hazard.rule == rule::kHiddenFailure; }),
      hazards.end());
}

}  // namespace

Hazards check_unit(std::string_view text) {
  Hazards hazards;
  for (std::size_t at = 0; at < text.size();) {
    const Snippet line = take_continued_line(text, at);
    const std::size_t equals = line.text.find('=');
    if (equals == std::string::npos ||
        !listed(trim(std::string_view(line.text).substr(0, equals)),
                "ExecStart ExecStartPre ExecStartPost ExecReload ExecStop ExecStopPre "
                "ExecStopPost ExecCondition")) {
      continue;
    }
    const std::size_t first = hazards.size();
    check_exec_line(line.from(equals + 1), hazards);
    anchor_from(hazards, first, line.origin(0));
  }
  return hazards;
}

}  // namespace edgeutils::pipesafe
