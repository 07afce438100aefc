#include "tools/fpscan/report/render.h"

#include <fmt/core.h>

#include <cmath>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/report/chart.h"
#include "common/report/table.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kSparklineWidth = 12;

double rounded_share(double share) { return std::round(share * 1e6) / 1e6; }

void write_evidence(JsonWriter& json, const Evidence& evidence, const std::string& unit) {
  json.key("evidence").begin_object();
  json.member(unit + "s", std::llround(evidence.count));
  if (evidence.bytes > 0) json.member("bytes", std::llround(evidence.bytes));
  json.member(unit + "s_per_second", std::llround(evidence.count / evidence.seconds));
  if (evidence.bytes > 0) {
    json.member("bits_per_second", std::llround(8 * evidence.bytes / evidence.seconds));
  }
  json.member("peak_" + unit + "s_per_second", std::llround(evidence.peak));
  json.member("share", rounded_share(evidence.share));
  json.member("sources", std::llround(evidence.sources));
  json.member("collateral", rounded_share(evidence.clients.share_hit()));
  json.member("clients_seen", evidence.clients.seen).member("clients_hit", evidence.clients.hit);
  json.member("estimated", evidence.estimated).end_object();
}

std::string short_sparkline(const std::vector<double>& timeline) {
  std::vector<double> steps(kSparklineWidth);
  for (std::size_t i = 0; i < timeline.size(); ++i) {
    steps[i * kSparklineWidth / timeline.size()] += timeline[i];
  }
  return sparkline(steps);
}

}  // namespace

void write_rule(JsonWriter& json, const Finding& finding, const std::string& unit) {
  const auto& limit = finding.limit;
  json.begin_object().member("id", finding.id);
  json.member("action", finding.challenges ? "challenge" : "block");
  const char* instead = finding.challenges ? ", challenged because " : ", rate-limited because ";
  json.member("description", finding.name + (finding.is_block() ? "" : instead + finding.reason));
  json.member("expression", finding.expression);
  if (limit) {
    json.key("ratelimit").begin_object();
    json.key("characteristics").begin_array().value(limit->characteristic).end_array();
    json.member("period", limit->period_seconds);
    json.member("requests_per_period", limit->count).end_object();
  }
  write_evidence(json, finding.evidence, unit);
  json.end_object();
}

std::string bit_rate_text(const Evidence& evidence) {
  return evidence.bytes > 0 ? format_count(8 * evidence.bytes / evidence.seconds) : "-";
}

std::string collateral_text(const Evidence& evidence) {
  const Clients& clients = evidence.clients;
  if (clients.seen == 0) return "unknown";
  return fmt::format("{} of {}", format_share(clients.share_hit()), format_count(clients.seen));
}

std::string action_text(const Finding& finding) {
  if (finding.challenges) return "challenge";
  if (!finding.limit) return "block";
  const RateLimit& limit = *finding.limit;
  const std::string period = limit.period_seconds == 1 ? "" : std::to_string(limit.period_seconds);
  return fmt::format("limit to {}/{}s per {}", limit.count, period, limit.characteristic);
}

std::string render_ruleset(const Report& report, std::string_view name) {
  JsonWriter json;
  json.begin_object().member("name", name).key("rules").begin_array();
  for (std::size_t i = 0; !report.findings.empty() && i < report.allow_filters.size(); ++i) {
    json.begin_object().member("id", fmt::format("allow-filter-{}", i + 1));
    json.member("action", "skip").member("description", "Allowed with --allow-filter");
    json.member("filter", report.allow_filters[i]).end_object();
  }
  for (const Finding& finding : report.findings) write_rule(json, finding, report.unit);
  return json.end_array().end_object().text() + "\n";
}

std::string render_table(const Report& report) {
  const std::string summary = styled(printable(report.summary), Style::dim) + "\n";
  if (report.findings.empty()) {
    return (report.left_out.empty() ? styled("No flood found.", Style::green)
                                    : styled("No rule was made.", Style::yellow)) +
           "\n" + summary;
  }
  Table table({{"VECTOR", Align::left, Style::bold},
               {to_upper(report.unit) + "S/S", Align::right},
               {"PEAK", Align::right},
               {"BITS/S", Align::right},
               {"SHARE", Align::right},
               {"SOURCES", Align::right},
               {"COLLATERAL", Align::right},
               {"OVER TIME", Align::left, Style::red}});
  for (const Finding& finding : report.findings) {
    const Evidence& evidence = finding.evidence;
    table.add_row({finding.name, format_count(evidence.count / evidence.seconds),
                   format_count(evidence.peak), bit_rate_text(evidence),
                   format_share(evidence.share), format_count(evidence.sources),
                   collateral_text(evidence), short_sparkline(finding.timeline)});
    table.add_detail(action_text(finding) + ": " + finding.expression, Style::cyan);
    if (!finding.is_block()) table.add_detail("because " + finding.reason, Style::yellow);
  }
  std::string text = table.render() + "\n" + summary;
  if (!report.next_commands.empty()) text += "\nNext:\n";
  for (const std::string& command : report.next_commands) text += "  " + printable(command) + "\n";
  return text;
}

void print_report(const Report& report, std::string_view name, Format format) {
  switch (format) {
    case Format::text: out::write(render_table(report)); break;
    case Format::html: out::write(render_html(report, name)); break;
    case Format::json:
      out::write(render_ruleset(report, name));
      if (!report.summary.empty()) note(report.summary);
      break;
  }
  out::flush();
}

}  // namespace edgeutils::fpscan
