#include "tools/rulecheck/probe/probe.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/process/process.h"

namespace edgeutils::rulecheck::probe {
namespace {

constexpr std::size_t kKeptOutput = 4096;

// 0 if the output is no HTTP response.
std::uint64_t status_code(std::string_view output) {
  const std::vector<std::string_view> words = split_words(output.substr(0, 32));
  return output.starts_with("HTTP/") && words.size() > 1 ? to_unsigned(words[1]).value_or(0) : 0;
}

class CommandHandler {
 public:
  CommandHandler(std::string command, Duration timeout)
      : command_(std::move(command)), timeout_(timeout) {}

  Outcome operator()(const ProbeRequest& request) {
    const std::string text = to_http(request);
    ProcessResult result = run_process({.argv = shell_argv(command_),
                                        .in = text,
                                        .out = Collect{kKeptOutput},
                                        .err = Collect{kKeptOutput},
                                        .timeout = timeout_,
                                        .grace = std::chrono::milliseconds(100)});
    Outcome outcome{Outcome::Kind::failed, result.ending.describe(), std::move(result.err)};
    const std::uint64_t status = status_code(result.out);
    if (result.ending.kind == Ending::Kind::timed_out) outcome.kind = Outcome::Kind::overran;
    if (!result.ending.ok()) return outcome;
    // 501 and 505 are how a server declines a request, like 4xx.
    if (status >= 500 && status != 501 && status != 505) {
      outcome.description = fmt::format("got status {}", status);
    } else if (status == 0 && speaks_http_) {
      outcome.description = "got no response";  // nc and socat exit 0 when a worker crashes.
    } else {
      speaks_http_ = status != 0;
      outcome.kind = Outcome::Kind::answered;
    }
    return outcome;
  }

 private:
  std::string command_;
  Duration timeout_;
  bool speaks_http_ = false;
};

std::string first_error_line(const Outcome& outcome) {
  const std::string_view errors = trim(outcome.errors);
  return errors.empty() ? "" : ": " + printable(errors.substr(0, errors.find('\n')).substr(0, 200));
}

Finding finding_for(const BadShape& bad, const std::string& command) {
  constexpr std::size_t kShownLines = 12;
  constexpr std::size_t kShownBytes = 120;
  Finding finding{
      .id = bad.outcome.kind == Outcome::Kind::overran ? "probe-timeout" : "probe-failure",
      .where = bad.where,
      .message = fmt::format("with {}, the command {}{}", bad.name, bad.outcome.description,
                             first_error_line(bad.outcome)),
      .hint = fmt::format("{} | sh -c {}", to_printf(bad.request), shell_quote(command)),
      .details = {bad.reduced ? "the smallest such request:" : "the request, not fully reduced:"}};
  const std::string text = to_http(bad.request);
  for (const std::string_view line : split_lines(trim(text))) {
    if (finding.details.size() > kShownLines) {
      finding.details.emplace_back("  ...");
      break;
    }
    finding.details.push_back(
        fmt::format("  {}{}", line.substr(0, kShownBytes),
                    line.size() > kShownBytes ? fmt::format("... ({} bytes)", line.size()) : ""));
  }
  return finding;
}

std::optional<Finding> finding_for_end(const SearchResult& result, const Bounds& bounds) {
  switch (result.end) {
    case SearchResult::End::no_answer:
      return Finding{
          .id = "probe-no-answer",
          .where = "--probe",
          .message = "stopped: a plain request no longer gets an answer; the command " +
                     result.plain_outcome.description + first_error_line(result.plain_outcome),
          .hint = "restart the server: the last requests may have left its workers spinning"};
    case SearchResult::End::request_bound:
      return Finding{.id = "probe-incomplete",
                     .severity = Severity::warning,
                     .where = "--probe",
                     .message = "stopped after " + plural(bounds.requests, "request"),
                     .hint = "raise --max-requests to try every shape"};
    case SearchResult::End::overrun_bound:
      return Finding{
          .id = "probe-incomplete",
          .severity = Severity::warning,
          .where = "--probe",
          .message = fmt::format("stopped after {} overran", plural(bounds.overruns, "request")),
          .hint = "repair what was found and probe again, or raise --max-overruns"};
    default: return std::nullopt;
  }
}

std::vector<Sample> gather_samples(const ProbeOptions& probe, const ReplayOptions& logs) {
  std::vector<Sample> samples{{{}, "--probe"}};
  for (const std::string& log : logs.traffic) {
    for (Sample& sample : read_samples(log, logs.log.format)) {
      samples.push_back(std::move(sample));
    }
  }
  if (samples.size() > 1) samples.front().request.host = samples[1].request.host;
  for (Sample& sample : samples) apply_given(sample.request, probe.given);
  return samples;
}

}  // namespace

Exit run_probe(const ProbeOptions& probe, const ReplayOptions& logs, const ReportOptions& options) {
  const std::string command = probe.command.value_or("");
  if (trim(command).empty())
    throw Error("--probe", "the command is empty", "is a variable not set?");
  const SearchResult result =
      search(gather_samples(probe, logs), CommandHandler(command, probe.timeout), probe.bounds);
  if (result.end == SearchResult::End::never_answered) {
    throw Error(
        "--probe",
        "a plain request gets no answer: the command " + result.plain_outcome.description +
            first_error_line(result.plain_outcome),
        "it must read one request on standard input and exit 0; see --timeout and --send-header");
  }

  FindingReport findings(options.format);
  for (const BadShape& bad : result.bad) findings.add(finding_for(bad, command));
  for (const BadShape& once : result.unrepeated) {
    Finding finding = finding_for(once, command);
    finding.id = "probe-unrepeated";
    finding.severity = Severity::warning;
    finding.message += ", but only once";
    findings.add(std::move(finding));
  }
  if (auto finding = finding_for_end(result, probe.bounds)) findings.add(std::move(*finding));
  findings.finish();
  out::flush();
  note(fmt::format("tried {} of {} in {}{}: {}", result.shapes_tried,
                   plural(result.shapes, "shape"), plural(result.requests, "request"),
                   result.shapes_skipped == 0
                       ? ""
                       : fmt::format(", and skipped {} like those found", result.shapes_skipped),
                   findings.summary()));
  return findings.status(options.strict);
}

}  // namespace edgeutils::rulecheck::probe
