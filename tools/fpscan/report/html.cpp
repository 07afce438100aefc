#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/time/timestamp.h"
#include "tools/fpscan/report/render.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --faint: #8884; --soft: #8881; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin-bottom: 0; overflow-wrap: anywhere; }
h2 { font-size: 1.1rem; margin-top: 2rem; }
.quiet { opacity: .7; margin-top: .2rem; overflow-wrap: anywhere; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem .6rem; text-align: left; white-space: nowrap; }
tr:not(.more) td { border-top: 1px solid var(--faint); }
.more td { padding-top: 0; white-space: normal; }
.number { text-align: right; }
code, pre { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere; }
pre { background: var(--soft); padding: .8rem; }
i { display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 2px; }
.legend span { margin-right: 1.2em; white-space: nowrap; }
svg { width: 100%; min-width: 36rem; }
svg text { font-size: 12px; fill: currentColor; opacity: .7; }
svg line { stroke: var(--faint); }
</style>
)";

// Okabe and Ito's palette, which readers with colour blindness can tell apart.
constexpr std::array<std::string_view, 7> kVectorColours = {
    "#d55e00", "#0072b2", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#f0e442"};
constexpr std::string_view kOtherColour = "#999999";

constexpr double kPlotLeft = 60;
constexpr double kPlotTop = 10;
constexpr double kPlotWidth = 864;
constexpr double kPlotHeight = 220;

std::string html_text(std::string_view text) {
  std::string result = replace_all(printable(text), "&", "&amp;");
  return replace_all(replace_all(replace_all(result, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

std::string_view colour_of(std::size_t finding) {
  return kVectorColours[finding % kVectorColours.size()];
}

std::string with_swatch(std::string_view colour, std::string_view name) {
  return fmt::format(R"(<i style="background:{}"></i>{})", colour, html_text(name));
}

struct Series {
  std::string_view name;
  std::string_view colour;
  const std::vector<double>* counts;
};

std::vector<Series> series_of(const Report& report) {
  std::vector<Series> series = {{"Other traffic", kOtherColour, &report.other_timeline}};
  for (std::size_t i = 0; i < report.findings.size(); ++i) {
    series.push_back({report.findings[i].name, colour_of(i), &report.findings[i].timeline});
  }
  return series;
}

// With enough digits, or the date, to tell the labels of the axis apart.
std::string clock_label(Timestamp time, double seconds_shown) {
  constexpr std::size_t kDateLength = 11;
  if (seconds_shown >= 86400) return replace_all(format_timestamp(time).substr(5, 11), "T", " ");
  const int digits = seconds_shown >= 10 ? 0 : seconds_shown >= 1 ? 1 : 3;
  return replace_all(format_timestamp(time, digits).substr(kDateLength), "Z", "");
}

std::string chart_axes(double top_rate, Timestamp start, double seconds) {
  std::string svg;
  for (int i = 0; i <= 5; ++i) {
    const double y = kPlotTop + kPlotHeight * (5 - i) / 5;
    const Duration offset(std::llround(seconds * 1e9 * i / 5));
    svg += fmt::format(R"(<line x1="{0}" x2="{1}" y1="{2}" y2="{2}"/>)"
                       R"(<text x="{3}" y="{4}" text-anchor="end">{5}</text>)"
                       R"(<text x="{6}" y="{7}" text-anchor="middle">{8}</text>)",
                       kPlotLeft, kPlotLeft + kPlotWidth, y, kPlotLeft - 8, y + 4,
                       format_count(top_rate * i / 5), kPlotLeft + kPlotWidth * i / 5,
                       kPlotTop + kPlotHeight + 20, clock_label(start + offset, seconds));
  }
  return svg;
}

std::string chart_section(const Report& report) {
  const std::vector<Series> series = series_of(report);
  const double step_seconds = std::max(report.seconds, 1e-6) / kTimelineSteps;
  std::vector<double> stacked(kTimelineSteps);
  for (const Series& each : series) {
    for (std::size_t i = 0; i < each.counts->size(); ++i) stacked[i] += (*each.counts)[i];
  }
  const double peak = *std::max_element(stacked.begin(), stacked.end()) / step_seconds;
  const double top_rate = round_limit(peak);

  std::string html = fmt::format(
      R"(<h2>Traffic over time (UTC), in {}s a second</h2><div class="wide">)"
      R"(<svg viewBox="0 0 960 260" role="img" aria-label="Traffic over time by vector">{})",
      html_text(report.unit),
      chart_axes(top_rate, Timestamp(Duration(report.start_ns)), report.seconds));
  std::string legend;
  std::vector<double> floor(kTimelineSteps, kPlotTop + kPlotHeight);
  const double width = kPlotWidth / kTimelineSteps;
  for (const Series& each : series) {
    legend += "<span>" + with_swatch(each.colour, each.name) + "</span> ";
    for (std::size_t i = 0; i < each.counts->size(); ++i) {
      const double rate = (*each.counts)[i] / step_seconds;
      if (rate == 0) continue;
      const double height = kPlotHeight * rate / top_rate;
      floor[i] -= height;
      html += fmt::format(R"(<rect x="{}" y="{:.1f}" width="{}" height="{:.1f}" fill="{}">)"
                          "<title>{}: {}/s</title></rect>\n",
                          kPlotLeft + width * i, floor[i], width - 1, height, each.colour,
                          html_text(each.name), format_count(rate));
    }
  }
  return html + R"(</svg></div><p class="legend">)" + legend + "</p>\n";
}

std::string number_cells(std::string_view tag, const std::vector<std::string>& cells) {
  std::string html;
  for (const std::string& cell : cells) {
    html += fmt::format(R"(<{0} class="number">{1}</{0}>)", tag, html_text(cell));
  }
  return html;
}

std::string rules_section(const Report& report) {
  std::string html =
      R"(<h2>Rules</h2><div class="wide"><table><tr><th>Vector</th><th>Action</th>)" +
      number_cells("th",
                   {"Total", "Per second", "Peak", "Bits/s", "Share", "Sources", "Collateral"}) +
      "</tr>\n";
  for (std::size_t i = 0; i < report.findings.size(); ++i) {
    const Finding& finding = report.findings[i];
    const Evidence& evidence = finding.evidence;
    html += fmt::format(
        R"(<tr><td>{}</td><td>{}</td>{}</tr><tr class="more"><td colspan="9"><code>{}</code>{})"
        "</td></tr>\n",
        with_swatch(colour_of(i), finding.name), html_text(action_text(finding)),
        number_cells(
            "td",
            {format_count(evidence.count), format_count(evidence.count / evidence.seconds),
             format_count(evidence.peak), bit_rate_text(evidence), format_share(evidence.share),
             format_count(evidence.sources), collateral_text(evidence)}),
        html_text(finding.expression),
        finding.is_block() ? "" : "<br>Not blocked, because " + html_text(finding.reason) + ".");
  }
  return html + R"(</table></div><p class="quiet">Collateral is the share of the attacked )"
                "service's clients that a block would hit, and how many were seen.</p>\n";
}

std::string sources_section(const Report& report) {
  struct Row {
    const SourceCount* source;
    std::size_t finding;
  };
  std::multimap<double, Row, std::greater<>> rows;
  for (std::size_t i = 0; i < report.findings.size(); ++i) {
    for (const SourceCount& source : report.findings[i].top_sources) {
      rows.emplace(source.count, Row{&source, i});
    }
  }
  std::string html = R"(<h2>Top sources</h2><div class="wide"><table><tr><th>Address</th>)"
                     "<th>Vector</th>" +
                     number_cells("th", {"Total", "Share of vector"}) + "</tr>\n";
  std::size_t listed = 0;
  for (const auto& [count, row] : rows) {
    if (++listed > kTopSources) break;
    const Finding& finding = report.findings[row.finding];
    html += fmt::format(
        "<tr><td><code>{}</code></td><td>{}</td>{}</tr>\n", html_text(row.source->address),
        with_swatch(colour_of(row.finding), finding.name),
        number_cells("td", {format_count(count), format_share(count / finding.evidence.count)}));
  }
  if (rows.empty()) html += R"(<tr><td colspan="4">No source stands out.</td></tr>)";
  return html + R"(</table></div><p class="quiet">These addresses may be forged, or be innocent )"
                "reflectors.</p>\n";
}

std::string page_title(const Report& report) {
  if (report.findings.empty())
    return report.left_out.empty() ? "No flood found" : "No rule was made";
  std::vector<std::string> victims;
  for (const Finding& finding : report.findings) {
    if (std::find(victims.begin(), victims.end(), finding.victim) == victims.end()) {
      victims.push_back(finding.victim);
    }
  }
  const std::size_t count = report.findings.size();
  return (count == 1 ? report.findings[0].name : fmt::format("Flood of {} vectors", count)) +
         (victims[0].empty() ? "" : " against " + join(victims, ", "));
}

}  // namespace

std::string render_html(const Report& report, std::string_view name) {
  std::string html(kPageHead);
  html += fmt::format(
      "<title>{0}</title></head>\n<body><h1>{0}</h1>\n"
      R"(<p class="quiet">{1}, from {2}<br>{3}</p>)",
      html_text(page_title(report)), html_text(report.input),
      format_timestamp(Timestamp(Duration(report.start_ns))), html_text(report.summary));
  html += chart_section(report);
  if (!report.findings.empty()) {
    html += rules_section(report) + sources_section(report);
    html += "<h2>Ruleset</h2><pre>" + html_text(trim(render_ruleset(report, name))) + "</pre>\n";
  }
  return html + "</body></html>\n";
}

}  // namespace edgeutils::fpscan
