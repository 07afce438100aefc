#include "tools/pipesafe/run/producer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "common/base/text.h"
#include "common/io/fd.h"
#include "common/time/timestamp.h"
#include "tools/pipesafe/run/destination.h"
#include "tools/pipesafe/run/destination_lock.h"
#include "tools/pipesafe/run/spool.h"
#include "tools/pipesafe/shell/syntax.h"

namespace edgeutils::pipesafe {
namespace {

constexpr int kReportDescriptor = 61;  // Clear of the numbers that scripts pick for themselves.

std::string without_blanks(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, is_space);
  return kept;
}

void collect_pipelines(const shell::List& list, std::size_t stages,
                       std::vector<const shell::Pipeline*>& found) {
  for (const shell::Pipeline& pipeline : list) {
    if (pipeline.stages.size() == stages) found.push_back(&pipeline);
    for (const shell::Block& block : pipeline.stages.front().blocks) {
      collect_pipelines(block.list, stages, found);
    }
  }
}

// Empty unless exactly one pipeline of the script fits the report.
std::string_view stage_text(std::string_view source, std::size_t stage, std::size_t stages,
                            std::string_view last_command) {
  const shell::Script script = shell::parse(source);
  std::vector<const shell::Pipeline*> fitting;
  collect_pipelines(script.list, stages, fitting);
  if (fitting.size() > 1) {
    std::erase_if(fitting, [&](const shell::Pipeline* pipeline) {
      return without_blanks(pipeline->stages.back().span.of(source)) !=
             without_blanks(last_command);
    });
  }
  return fitting.size() == 1 ? fitting.front()->stages[stage].span.of(source) : "";
}

std::string describe_shell_status(int status) {
  if (status == 128 + SIGPIPE) return "was cut off by a later stage that stopped reading (SIGPIPE)";
  const bool is_signal = status > 128 && status < 128 + 32;
  return (is_signal ? Ending{Ending::Kind::signalled, status - 128}
                    : Ending{Ending::Kind::exited, status})
      .describe();
}

}  // namespace

std::vector<std::string> bash_argv(std::string command) {
  return {"bash", "--norc", "-o", "pipefail", "-c", "--", std::move(command)};
}

std::string blame_stage(std::string_view script, std::string_view report) {
  const std::size_t line_end = std::min(report.find('\n'), report.size());
  std::vector<int> statuses;
  for (const std::string_view word : split_words(report.substr(0, line_end))) {
    statuses.push_back(static_cast<int>(to_unsigned(word).value_or(0)));
  }
  // A stage that died of SIGPIPE is the victim of a later one, if any later one failed.
  auto failed = std::find_if(statuses.begin(), statuses.end(),
                             [](int status) { return status != 0 && status != 128 + SIGPIPE; });
  if (failed == statuses.end()) failed = std::find(statuses.begin(), failed, 128 + SIGPIPE);
  if (failed == statuses.end()) return "";

  const auto stage = static_cast<std::size_t>(failed - statuses.begin());
  const std::string_view text = stage_text(script, stage, statuses.size(), report.substr(line_end));
  const std::string ending = describe_shell_status(*failed);
  if (statuses.size() == 1) return text.empty() ? "" : fmt::format("{} {}", quote(text), ending);
  return fmt::format("stage {} of {}{} {}", stage + 1, statuses.size(),
                     text.empty() ? "" : fmt::format(", {},", quote(text)), ending);
}

ProducerRunner::ProducerRunner(const ProducerSpec& spec)
    : spec_(&spec), stdin_start_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {}

void ProducerRunner::run(const OutputHandler& output) {
  if (spec_->is_stdin()) {
    spec_->input ? output(*spec_->input) : read_stdin(output);
    return;
  }
  // A second attempt must not take what the first left of a pipe for the whole input, so it gets
  // a descriptor that cannot be read.
  const bool spent = !spec_->input && has_run_ && isatty(STDIN_FILENO) == 0 &&
                     lseek(STDIN_FILENO, stdin_start_, SEEK_SET) < 0;
  const Fd unreadable(spent ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1);
  has_run_ = true;

  ProcessSpec process{.argv = spec_->argv,
                      .in = Descriptor{spent ? unreadable.get() : STDIN_FILENO},
                      .out = output,
                      .timeout = spec_->timeout};
  if (spec_->input) process.in = std::string_view(*spec_->input);
  if (!spec_->script.empty()) {
    run_script(std::move(process));
  } else if (const Ending ending = run_process(process).ending; !ending.ok()) {
    const std::string& program = spec_->argv.front();
    const bool is_shell_text =
        ending.kind == Ending::Kind::not_started && split_words(program).size() > 1;
    throw NotDelivered(
        fmt::format("{} {}{}", quote(program), ending.describe(),
                    is_shell_text ? " (give shell code with -c, not after --)" : ""));
  }
}

void ProducerRunner::run_script(ProcessSpec process) const {
  const Fd memory(memfd_create("statuses", MFD_CLOEXEC));
  const Fd statuses(fcntl(memory.get(), F_DUPFD_CLOEXEC, kReportDescriptor));
  if (!statuses) cannot("start the producer");
  process.inherited = {statuses.get()};
  // All on the script's first line, so that bash's own messages count lines as the user does.
  process.argv = bash_argv(
      fmt::format(R"(trap 'printf "%s\n" "${{PIPESTATUS[*]}}" "$BASH_COMMAND" >&{}' EXIT; )"
                  "set -e; shopt -s inherit_errexit; {}",
                  statuses.get(), spec_->script));
  const Ending ending = run_process(process).ending;
  if (ending.ok()) return;

  std::string report;
  for_each_piece(statuses.get(), [&](std::string_view piece) { report = piece; });
  const std::string blame =
      ending.kind == Ending::Kind::exited ? blame_stage(spec_->script, report) : "";
  throw NotDelivered(blame.empty() ? fmt::format("{} {}", quote(spec_->script), ending.describe())
                                   : blame);
}

void ProducerRunner::read_stdin(const OutputHandler& output) const {
  std::string buffer(std::size_t{256} << 10U, '\0');
  fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
  const Duration start = monotonic_clock();
  while (true) {
    pause_for({});
    if (spec_->timeout && monotonic_clock() - start >= *spec_->timeout) {
      throw NotDelivered("standard input did not end within " + format_duration(*spec_->timeout));
    }
    if (!wait_readable(STDIN_FILENO, std::chrono::milliseconds(50))) continue;
    const std::size_t count = read_some(STDIN_FILENO, buffer.data(), buffer.size(), "<stdin>");
    if (count == 0) return;
    output({buffer.data(), count});
  }
}

}  // namespace edgeutils::pipesafe
