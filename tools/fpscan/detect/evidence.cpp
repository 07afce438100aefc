#include "tools/fpscan/detect/evidence.h"

#include <algorithm>

namespace edgeutils::fpscan {
namespace {

// Sources that the sample missed are estimated from those drawn once and twice (Chao and Lin,
// 2012). `kept` is the share of packets that the sample holds.
double estimate_sources(const Tally& sources, double kept) {
  double once = 0;
  double twice = 0;
  for (const Tally::Entry& entry : sources.entries()) {
    if (entry.count == 1) ++once;
    if (entry.count == 2) ++twice;
  }
  const double seen = sources.entries().size();
  if (once == 0 || kept >= 1) return seen;
  return seen + once * once / (2 * twice + once * kept / (1 - kept));
}

void add_sources(Finding& finding, const Tally& sources, std::span<const Sample> samples) {
  for (const Tally::Entry& entry : sources.heaviest(kTopSources)) {
    // In a sample, a source seen once or twice may have sent no more than that.
    if (finding.evidence.estimated && entry.count < 5) break;
    finding.top_sources.push_back({to_string(samples[entry.last].source), entry.weight});
  }
}

Finding finding_of(const FloodVector& vector, std::span<const std::string> allowed) {
  const Traits& traits = vector.traits;
  Finding finding{.name = vector.name,
                  .victim = to_string(vector.fingerprint.victim),
                  .expression = vector.fingerprint.expression(),
                  .limit = vector.limit,
                  .evidence = {.count = traits.packets,
                               .bytes = traits.bytes,
                               .seconds = traits.seconds,
                               .collateral = vector.collateral,
                               .estimated = traits.packets > traits.samples + 0.5},
                  .timeline = std::vector<double>(kTimelineSteps)};
  finding.id = finding_id(finding.name, finding.expression);
  for (const std::string& expression : allowed)
    finding.expression += " and not (" + expression + ")";
  return finding;
}

}  // namespace

Report describe(std::span<const FloodVector> vectors, std::span<const Sample> samples,
                std::span<const std::string> allowed) {
  Report report{.other_timeline = std::vector<double>(kTimelineSteps)};
  if (samples.empty()) return report;
  const auto [first, last] =
      std::minmax_element(samples.begin(), samples.end(),
                          [](const Sample& a, const Sample& b) { return a.time_ns < b.time_ns; });
  report.start_ns = first->time_ns;
  report.seconds = (last->time_ns - first->time_ns) / 1e9;
  const double steps_per_ns = kTimelineSteps / (report.seconds * 1e9 + 1);
  const auto step_of = [&](const Sample& sample) {
    return std::min<std::size_t>((sample.time_ns - report.start_ns) * steps_per_ns,
                                 kTimelineSteps - 1);
  };
  double total = 0;
  for (const Sample& sample : samples) total += sample.weight;

  std::vector<bool> covered(samples.size());
  for (const FloodVector& vector : vectors) {
    Finding& finding = report.findings.emplace_back(finding_of(vector, allowed));
    Tally sources(samples.size());
    Tally draws(samples.size());
    Tally draws_by_source(samples.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Sample& sample = samples[i];
      if (covered[i] || sample.role == Role::conversation || sample.out_of_reach ||
          !vector.fingerprint.matches(sample)) {
        continue;
      }
      covered[i] = true;
      finding.timeline[step_of(sample)] += sample.weight;
      sources.add(sample.source_hash, sample.weight, i);
      // The packets of one run came into the sample together.
      const std::uint64_t draw = sample.presampled ? i : sample.flow + sample.priority;
      if (draws.add_is_first(draw)) draws_by_source.add(sample.source_hash);
    }
    finding.evidence.share = vector.traits.packets / total;
    finding.evidence.sources =
        estimate_sources(draws_by_source, vector.traits.samples / vector.traits.packets);
    add_sources(finding, sources, samples);
  }
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (!covered[i]) report.other_timeline[step_of(samples[i])] += samples[i].weight;
  }
  return report;
}

}  // namespace edgeutils::fpscan
