#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace edgeutils {

// A descriptor of ours, lent to the child: Descriptor{STDERR_FILENO}.
struct Descriptor {
  int fd = -1;
};
struct Discard {};  // /dev/null
// Keeps the first `limit` bytes in the result, and reads and drops the rest.
struct Collect {
  std::size_t limit = std::size_t{64} << 20U;
};
// Gets each piece of output as it comes. If it throws, the group is ended first.
using OutputHandler = std::function<void(std::string_view)>;

// Bytes arrive as a finished in-memory file, so the child never sees them cut short.
using ChildInput = std::variant<Discard, Descriptor, std::string_view>;
using ChildOutput = std::variant<Discard, Descriptor, Collect, OutputHandler>;

struct ProcessSpec {
  std::vector<std::string> argv;  // The first is looked up in our own PATH.
  std::vector<std::pair<std::string, std::string>> environment{};  // Added to ours.
  ChildInput in = Discard{};
  ChildOutput out = Descriptor{1};
  ChildOutput err = Descriptor{2};
  std::vector<int> inherited{};  // Further descriptors that stay open, under the same numbers.

  std::optional<std::chrono::nanoseconds> timeout{};
  std::chrono::nanoseconds grace = std::chrono::seconds(2);  // From SIGTERM to SIGKILL.

  // For a command that changes something and must not stop half-way. It runs on if we are killed,
  // gets a stop signal only once stop_repeated(), and may leave a daemon behind.
  bool let_finish = false;
  // With let_finish: locks that stay held until the command ends, even if we are killed.
  std::vector<int> held{};
};

// {"/bin/sh", "-c", command}. Pass data in the environment or on stdin, never inside the command.
[[nodiscard]] std::vector<std::string> shell_argv(std::string command);

[[nodiscard]] std::string signal_name(int signal);  // "SIGTERM"

struct Ending {
  enum class Kind : std::uint8_t { exited, signalled, timed_out, interrupted, not_started };
  Kind kind = Kind::exited;
  int code = 0;                      // The exit status, the signal, or for not_started the errno.
  std::chrono::nanoseconds limit{};  // For timed_out.

  [[nodiscard]] bool ok() const { return kind == Kind::exited && code == 0; }
  // Follows the command's name: "exited with status 3", "was killed by SIGSEGV", "timed out after
  // 5s", "was interrupted by SIGINT", "could not be started: No such file or directory".
  [[nodiscard]] std::string describe() const;
};

struct ProcessResult {
  Ending ending;
  std::string out;  // Filled under Collect.
  std::string err;
};

// Runs a command in a process group of its own, until it has exited and the output that we read
// has ended. Unless let_finish is set, nothing of the group outlives the call, or this process.
// After catch_stop_signals(), a stop signal is passed on and the ending is `interrupted`.
// A command that asks for a password is lent the terminal. Several threads may call this at once.
// Throws Error only when the system is out of processes, descriptors or memory.
[[nodiscard]] ProcessResult run_process(const ProcessSpec& spec);

}  // namespace edgeutils
