// What is known about the place in a script where a pipeline stands.
#pragma once

#include <map>
#include <span>
#include <string_view>

#include "tools/pipesafe/hazards/shell_options.h"
#include "tools/pipesafe/hazards/survey.h"

namespace edgeutils::pipesafe {

// What runs the script.
struct Host {
  // Which files are thrown away when the script fails: a CI job's workspace, an image's layer.
  enum class Disposable : std::uint8_t { none, relative_paths, all_files };
  Disposable disposable = Disposable::none;
  bool sh_has_pipefail = false;
  std::string_view how_to_set_pipefail{};  // Where that is not `set -o pipefail`.
  bool is_ci_runner = false;               // The machine is usually discarded after the job.
  int shells_deep = 0;                     // How many shells were started to reach this script.
};

// What becomes of a pipeline's exit status.
enum class StatusUse : std::uint8_t {
  ignored,
  relied_on,  // set -e, &&, `|| exit`, or the status of the whole job
  tested,     // A condition, `|| true`, or PIPESTATUS.
};

// The variables that hold the output of a command whose failure nothing has tested so far.
using UncheckedVariables = std::map<std::string_view, Producer>;

struct Situation {
  std::string_view source;
  const shell::Script* script = nullptr;
  const Survey* survey = nullptr;
  const UncheckedVariables* unchecked = nullptr;
  Host host;
  ShellOptions options;
  StatusUse status = StatusUse::ignored;
  bool captured = false;                       // Inside $(...).
  std::span<const shell::Pipeline> following;  // The commands after it.

  // The first of the next few commands that names this file, or null.
  [[nodiscard]] const shell::Pipeline* next_user_of(std::string_view path) const;
  // Whether the file may hold something that the script should not lose.
  [[nodiscard]] bool holds_state(std::string_view path) const;
};

// Enough of a command's text to show what it tests, however long its body is.
[[nodiscard]] std::string_view opening_of(const shell::Pipeline& pipeline, std::string_view source);
[[nodiscard]] bool starts_with_test(const shell::Pipeline& pipeline, std::string_view source);

}  // namespace edgeutils::pipesafe
