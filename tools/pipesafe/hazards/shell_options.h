#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tools/pipesafe/hazards/programs.h"

namespace edgeutils::pipesafe {

enum class Pipefail : std::uint8_t { never_set, on, turned_off, left_in_subshell };

struct ShellOptions {
  bool errexit = false;
  Pipefail pipefail = Pipefail::never_set;
  bool has_pipefail = true;  // Debian 12's and Ubuntu 24.04's dash does not.
};

struct OptionsRead {
  std::size_t first_operand = 0;
  bool runs_string = false;     // -c
  bool reads_stdin = false;     // -s
  bool sets_pipefail = false;   // -o pipefail
  bool stray_pipefail = false;  // The word stands where it is only an operand.
};

// Applies the arguments of `set`, or of a shell's own command line.
OptionsRead apply_options(std::span<const std::string_view> arguments, ShellOptions& options);

// The options that a shell starts with; empty if `program` is no Bourne-style shell.
[[nodiscard]] std::optional<ShellOptions> shell_named(std::string_view program,
                                                      bool sh_has_pipefail);

// The options of the shell that `call` starts, here or elsewhere as ssh and `docker exec` do, if
// that shell reads its script from standard input.
[[nodiscard]] std::optional<ShellOptions> shell_reading_stdin(const Invocation& call,
                                                              bool sh_has_pipefail);

// Whether /bin/sh in this container image is BusyBox or bash, going by the image's name.
[[nodiscard]] bool image_sh_has_pipefail(std::string_view image);

}  // namespace edgeutils::pipesafe
