#include "tools/fpscan/watch/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/time/timestamp.h"

namespace edgeutils::fpscan {
namespace {

bool holds_rule(const std::vector<Finding>& findings, const Finding& wanted) {
  return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
    return finding.id == wanted.id && action_text(finding) == action_text(wanted);
  });
}

}  // namespace

WatchPrinter::WatchPrinter(std::string name, Format format)
    : name_(std::move(name)), format_(format) {}

void WatchPrinter::print(Report report, std::int64_t time_ns, bool changed) {
  found_flood_ = found_flood_ || !report.findings.empty();
  const std::string time =
      format_timestamp(time_ns == 0 ? wall_clock() : Timestamp(Duration(time_ns)), 1);
  if (format_ == Format::json) {
    print_report(report, name_, format_);
    note_changes(report.findings, time);
  } else if (changed) {
    report.summary = fmt::format("{}: {} in force", time, plural(report.findings.size(), "rule"));
    out::line(render_table(report));
    out::flush();
  }
}

void WatchPrinter::note_changes(const std::vector<Finding>& findings, const std::string& time) {
  for (const Finding& finding : previous_) {
    if (!holds_rule(findings, finding)) note(fmt::format("{} withdrew {}", time, finding.id));
  }
  for (const Finding& finding : findings) {
    if (holds_rule(previous_, finding)) continue;
    note(fmt::format("{} added {} at {}/s: {}: {}", time, finding.id,
                     format_count(finding.evidence.count / finding.evidence.seconds),
                     action_text(finding), finding.expression));
  }
  previous_ = findings;
}

}  // namespace edgeutils::fpscan
