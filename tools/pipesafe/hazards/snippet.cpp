#include <algorithm>

#include "tools/pipesafe/hazards/programs.h"
#include "tools/pipesafe/hazards/script.h"

namespace edgeutils::pipesafe {

Snippet Snippet::from(std::size_t start) const {
  start = std::min(start, text.size());
  return {text.substr(start),
          {origins.begin() + static_cast<std::ptrdiff_t>(start), origins.end()}};
}

std::size_t Snippet::origin(std::size_t offset) const {
  return origins.empty() ? 0 : origins[std::min(offset, origins.size() - 1)];
}

std::vector<std::string_view> texts_of(std::span<const Snippet> words) {
  std::vector<std::string_view> texts;
  texts.reserve(words.size());
  for (const Snippet& word : words) texts.emplace_back(word.text);
  return texts;
}

void check_snippet(const Snippet& script, const ShellOptions& options, const Host& host,
                   Hazards& hazards) {
  for (Hazard& hazard : check_shell(script.text, options, host, true)) {
    hazard.end = script.origin(std::max(hazard.begin + 1, hazard.end) - 1) + 1;
    hazard.begin = script.origin(hazard.begin);
    hazards.push_back(std::move(hazard));
  }
}

void check_command_line(std::span<const Snippet> words, const Host& host, Hazards& hazards) {
  const Invocation call = invocation_of(texts_of(words));
  std::optional<ShellOptions> options = shell_named(call.name, host.sh_has_pipefail);
  if (!options) return;
  const OptionsRead read = apply_options(call.arguments, *options);
  const std::size_t start = words[call.first_word].origin(0);
  if (read.sets_pipefail && !options->has_pipefail) {
    hazards.push_back(unsupported_pipefail(start, start));
  }
  const std::size_t script = call.first_word + 1 + read.first_operand;
  if (read.runs_string && script < words.size()) {
    check_snippet(words[script], *options, host, hazards);
  }
}

}  // namespace edgeutils::pipesafe
