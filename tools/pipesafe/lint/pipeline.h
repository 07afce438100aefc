// Judges one pipeline, or one command with a redirect.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "tools/pipesafe/lint/hazard.h"
#include "tools/pipesafe/lint/shell_options.h"
#include "tools/pipesafe/lint/survey.h"

namespace edgeutils::pipesafe {

// What runs the script.
struct Host {
  // Which files are thrown away when the script fails: a CI job's workspace, an image's layer.
  enum class Disposable : std::uint8_t { none, relative_paths, all_files };
  Disposable disposable = Disposable::none;
  bool sh_has_pipefail = false;
  std::string_view how_to_set_pipefail{};  // Where that is not `set -o pipefail`.
  int shells_deep = 0;                     // sh -c inside sh -c
};

// What becomes of a pipeline's exit status.
enum class StatusUse : std::uint8_t {
  ignored,
  relied_on,  // set -e, &&, `|| exit`, or the status of the whole job
  tested,     // A condition, `|| true`, or PIPESTATUS.
};

struct Situation {
  std::string_view source;
  const Survey* survey = nullptr;
  Host host;
  ShellOptions options;
  StatusUse status = StatusUse::ignored;
  bool captured = false;                       // Inside $(...).
  std::span<const shell::Pipeline> following;  // The commands after it.
};

// Enough of a command's text to show what it tests, however long its body.
[[nodiscard]] std::string_view opening_of(const shell::Pipeline& pipeline, std::string_view source);
[[nodiscard]] bool starts_with_test(const shell::Pipeline& pipeline, std::string_view source);

[[nodiscard]] std::optional<Hazard> judge_pipeline(const shell::Pipeline& pipeline,
                                                   const Situation& situation);

}  // namespace edgeutils::pipesafe
