#include "tools/rulecheck/report/reporter.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "common/base/text.h"
#include "common/document/source_map.h"
#include "common/io/diagnostics.h"

namespace edgeutils::rulecheck {
namespace {

void add_excerpts(Findings& findings, const Source& source) {
  const document::SourceMap map(source.text, source.first_line);
  const auto fill = [&](const Location& where, Excerpt& excerpt) {
    if (where.file != source.name || !excerpt.line.empty()) return;
    excerpt = map.excerpt(
        {static_cast<std::uint32_t>(where.line), static_cast<std::uint32_t>(where.column)});
  };
  for (Finding& finding : findings) {
    fill(finding.where, finding.excerpt);
    for (RelatedPlace& place : finding.related) fill(place.where, place.excerpt);
  }
}

void apply_exceptions(Findings& findings, const Checks& checks) {
  const auto listed = [](const std::vector<std::string>& ids, const Finding& finding) {
    return std::find(ids.begin(), ids.end(), finding.id) != ids.end();
  };
  std::erase_if(findings, [&](const Finding& finding) { return listed(checks.silenced, finding); });
  for (Finding& finding : findings) {
    if (listed(checks.allowed, finding)) finding.severity = Severity::note;
  }
}

void keep_the_worst(Findings& findings, const std::string& name) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity > b.severity; });
  findings.resize(kMaxFindings);
  warn(name, fmt::format("showing {}, the limit for one file; there may be more",
                         plural(kMaxFindings, "finding")));
}

}  // namespace

Reporter::Reporter(const ReportOptions& options, FindingReport::Stream stream)
    : report_(options.format, stream),
      known_(options.known),
      strict_(options.strict),
      summarises_(options.format == FindingFormat::text) {}

bool Reporter::fails(const Finding& finding) const {
  return finding.severity >= (strict_ ? Severity::warning : Severity::error);
}

bool Reporter::add(Findings findings, const Source& source, const Checks& checks) {
  apply_exceptions(findings, checks);
  if (findings.empty()) return true;
  add_excerpts(findings, source);
  std::erase_if(findings, [&](const Finding& finding) { return known_.accepts(finding); });
  if (findings.size() >= kMaxFindings) keep_the_worst(findings, source.name);
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::tie(a.where.line, a.where.column) < std::tie(b.where.line, b.where.column);
  });
  bool clean = true;
  for (Finding& finding : findings) {
    clean = clean && !fails(finding);
    report_.add(std::move(finding));
  }
  return clean;
}

Exit Reporter::finish(std::string_view checked) {
  report_.finish();
  known_.finish();
  if (summarises_ && isatty(STDERR_FILENO) != 0) {
    write_stderr(fmt::format("{}: {} in {}\n", program_name(), report_.summary(), checked));
  }
  return report_.status(strict_);
}

}  // namespace edgeutils::rulecheck
