#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/units.h"
#include "common/process/process.h"

namespace edgeutils::pipesafe {

// A program, a shell command, or with neither, standard input.
struct ProducerSpec {
  std::vector<std::string> argv;
  std::string script;
  std::optional<Duration> timeout;
  std::optional<std::string> input;  // In place of our own standard input.

  [[nodiscard]] bool is_stdin() const { return argv.empty() && script.empty(); }
};

class ProducerRunner {
 public:
  explicit ProducerRunner(const ProducerSpec& spec);

  // One attempt, to its end. Throws NotDelivered unless it succeeded.
  void run(const OutputHandler& output);

 private:
  void read_stdin(const OutputHandler& output) const;
  void run_script(ProcessSpec process) const;

  const ProducerSpec* spec_;
  off_t stdin_start_;
  bool has_run_ = false;
};

// Every command that a user gives as text runs so: in bash, with pipefail.
[[nodiscard]] std::vector<std::string> bash_argv(std::string command);

// "stage 1 of 2, 'curl x', exited with status 22". `report` is what bash said as it left `script`:
// PIPESTATUS on one line, then the last command that it started. Empty if no stage is to blame.
[[nodiscard]] std::string blame_stage(std::string_view script, std::string_view report);

}  // namespace edgeutils::pipesafe
