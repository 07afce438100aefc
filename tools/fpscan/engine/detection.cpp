#include "tools/fpscan/engine/detection.h"

#include <algorithm>

#include "common/sketch/hash.h"
#include "tools/fpscan/engine/activity.h"
#include "tools/fpscan/engine/tally.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::uint32_t kSamplesOfATopSource = 5;
constexpr double kShareOfATopSource = 0.01;
constexpr std::size_t kRowsForTopSources = 8192;

// Sources that the sample missed are estimated from those drawn once and twice (Chao and Lin,
// 2012). `kept` is the share of the traffic that the sample holds.
double estimate_sources(const Rows& rows, double kept) {
  Tally draws(rows.size());
  Tally sources(rows.size());
  for (const Observation* row : rows) {
    if (draws.add_is_first(row->draw)) sources.add(row->sender);
  }
  const double once = std::ranges::count(sources.entries(), 1U, &Tally::Entry::count);
  const double twice = std::ranges::count(sources.entries(), 2U, &Tally::Entry::count);
  const double seen = sources.entries().size();
  if (once == 0 || kept >= 1) return seen;
  return seen + once * once / (2 * twice + once * kept / (1 - kept));
}

// Addresses, or if none stands out, the narrowest networks of which one does.
std::vector<SourceCount> top_sources_of(const Rows& all, bool estimated) {
  constexpr std::array<std::pair<int, int>, 4> kLengths = {
      {{32, 128}, {24, 48}, {16, 32}, {8, 16}}};
  const Rows rows = all.size() > kRowsForTopSources ? draw_evenly(all, kRowsForTopSources) : all;
  const double total = weight_of(all);
  for (const auto& lengths : kLengths) {
    const auto network_of = [&](const IpAddress& source) {
      return Prefix::of(source, source.is_v6 ? lengths.second : lengths.first);
    };
    Tally sources(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto bytes = network_of(rows[i]->source).address.bytes;
      sources.add(hash_key({reinterpret_cast<const char*>(bytes.data()), bytes.size()}),
                  rows.size() < all.size() ? total / rows.size() : rows[i]->weight, i);
    }
    std::vector<SourceCount> top;
    for (const Tally::Entry& entry : sources.heaviest(kTopSources)) {
      // In a sample, a source seen once or twice may have sent no more than that.
      if ((estimated || rows.size() < all.size()) && entry.count < kSamplesOfATopSource) break;
      top.push_back({to_string(network_of(rows[entry.last]->source)), entry.weight});
    }
    if (!top.empty() && top[0].count >= kShareOfATopSource * total) return top;
  }
  return {};
}

std::vector<double> timeline_of(const Rows& rows, const Report& report) {
  std::vector<double> timeline(kTimelineSteps);
  const double steps_per_ns = kTimelineSteps / (report.seconds * 1e9 + 1);
  const auto step_of = [&](std::int64_t time_ns) {
    const double step = (time_ns - report.start_ns) * steps_per_ns;
    return static_cast<std::size_t>(std::clamp<double>(step, 0, kTimelineSteps - 1));
  };
  for (const Observation* row : rows) {
    const std::size_t first = step_of(row->time_ns);
    const std::size_t last = step_of(row->time_ns + row->span_ns);
    for (std::size_t i = first; i <= last; ++i) timeline[i] += row->weight / (last - first + 1);
  }
  return timeline;
}

void measure_flood(const Rows& members, double least_seconds, Finding& finding) {
  Evidence& evidence = finding.evidence;
  evidence = {.clients = evidence.clients};
  double sampled = 0;
  for (const Observation* row : members) {
    evidence.count += row->weight;
    evidence.bytes += row->weight * row->size;
    sampled += row->weight / row->sample_rate;
  }
  evidence.seconds = std::max(seconds_of(members), least_seconds);
  evidence.peak = std::max(busiest_second(members), evidence.count / evidence.seconds);
  evidence.estimated = evidence.count > sampled + 0.5;
  evidence.sources = estimate_sources(members, sampled / evidence.count);
  finding.top_sources = top_sources_of(members, evidence.estimated);
}

}  // namespace

Report measure(Detection& detection, const Rows& traffic, double least_seconds) {
  Report report{.left_out = detection.left_out};
  report.start_ns = traffic.empty() ? 0 : traffic[0]->time_ns;
  std::int64_t end_ns = report.start_ns;
  for (const Observation* row : traffic) {
    report.start_ns = std::min(report.start_ns, row->time_ns);
    end_ns = std::max(end_ns, row->time_ns + row->span_ns);
  }
  report.seconds = (end_ns - report.start_ns) / 1e9;
  report.other_timeline = timeline_of(traffic, report);
  const double total = weight_of(traffic);
  for (Flood& flood : detection.floods) {
    Finding& finding = flood.rule.finding;
    measure_flood(flood.members, least_seconds, finding);
    finding.evidence.share = finding.evidence.count / total;
    finding.timeline = timeline_of(flood.members, report);
    for (std::size_t i = 0; i < kTimelineSteps; ++i) {
      report.other_timeline[i] = std::max(report.other_timeline[i] - finding.timeline[i], 0.0);
    }
    report.findings.push_back(finding);
  }
  return report;
}

}  // namespace edgeutils::fpscan
