// The kinds of file that hold shell code, each with its own default shell and flags.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "tools/pipesafe/hazards/hazard.h"
#include "tools/pipesafe/hazards/script.h"

namespace edgeutils::pipesafe {

enum class FileKind : std::uint8_t {
  shell,
  crontab,
  system_crontab,  // With a column for the user.
  dockerfile,
  systemd,
  make,
  yaml,  // Whichever of the following each document looks like, if any.
  github,
  gitlab,
  kubernetes,
  compose,
  ansible,
};

struct Checked {
  std::optional<FileKind> kind;  // What the text turned out to be. Empty for YAML of no known kind.
  Hazards hazards;
  std::optional<Error> yaml_error{};  // Why its kind could not be told.
};

// By the #! line, then the name. `start` is the first few kilobytes.
[[nodiscard]] std::optional<FileKind> kind_by_name(std::string_view path, std::string_view start);
// For standard input, and for a file that was asked for whatever its name.
[[nodiscard]] std::optional<FileKind> kind_by_content(std::string_view path, std::string_view text);

// The hazards that no comment silences, in order. Lines must end with LF alone.
[[nodiscard]] Checked check_text(std::string_view text, FileKind kind);

[[nodiscard]] Hazards check_script_file(std::string_view text);
[[nodiscard]] Hazards check_crontab(std::string_view text, bool has_user_column);
[[nodiscard]] Hazards check_dockerfile(std::string_view text);
[[nodiscard]] Hazards check_unit(std::string_view text);
[[nodiscard]] Hazards check_makefile(std::string_view text);
[[nodiscard]] Checked check_yaml(std::string_view text, FileKind kind);

// The words of the #! line; none if there is no such line.
[[nodiscard]] std::vector<std::string_view> interpreter_words(std::string_view text);
// The part of a crontab line after its schedule; nothing if it has none.
[[nodiscard]] std::optional<std::string_view> after_schedule(std::string_view line);

// The line at `at` joined with those that backslashes continue it on, without the comment lines
// among them, as Docker and systemd read it. Moves `at` past them.
[[nodiscard]] Snippet take_continued_line(std::string_view text, std::size_t& at);
// Splits at `separators`, outside quotes, and undoes C escapes.
[[nodiscard]] std::vector<Snippet> split_quoted(const Snippet& line, std::string_view separators);
// Makes one of each pair of these characters, as systemd and Compose do with $$.
[[nodiscard]] Snippet without_doubling(const Snippet& value, std::string_view characters);
// Ties the hazards from index `first` on to the instruction that starts at `anchor`.
void anchor_from(Hazards& hazards, std::size_t first, std::size_t anchor);

}  // namespace edgeutils::pipesafe
