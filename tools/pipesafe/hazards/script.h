#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/pipesafe/hazards/hazard.h"
#include "tools/pipesafe/hazards/shell_options.h"
#include "tools/pipesafe/hazards/situation.h"

namespace edgeutils::pipesafe {

// Text taken out of a larger text, that remembers where each byte stood.
struct Snippet {
  std::string text;
  std::vector<std::size_t> origins;

  void append(char c, std::size_t origin) {
    text += c;
    origins.push_back(origin);
  }
  // Text that stands for the bytes from `written.begin` to `written.end`, both included.
  void append(std::string_view replacement, shell::Span written) {
    for (const char c : replacement) append(c, written.begin);
    if (!replacement.empty()) origins.back() = written.end;
  }
  void append(std::string_view outer, std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at) append(outer[at], at);
  }
  [[nodiscard]] Snippet from(std::size_t start) const;
  [[nodiscard]] std::size_t origin(std::size_t offset) const;
};

[[nodiscard]] std::vector<std::string_view> texts_of(std::span<const Snippet> words);

// `status_counts` says that something acts on the exit status of the script as a whole.
[[nodiscard]] Hazards check_shell(std::string_view text, const ShellOptions& options,
                                  const Host& host, bool status_counts);

// These two report offsets in the outer text.
void check_snippet(const Snippet& script, const ShellOptions& options, const Host& host,
                   Hazards& hazards);
// If the words start a shell, checks its options and the script given to -c.
void check_command_line(std::span<const Snippet> words, const Host& host, Hazards& hazards);

[[nodiscard]] Hazard unsupported_pipefail(std::size_t begin, std::size_t end);

}  // namespace edgeutils::pipesafe
