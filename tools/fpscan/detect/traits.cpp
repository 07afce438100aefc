#include "tools/fpscan/detect/traits.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "tools/fpscan/detect/roles.h"

namespace edgeutils::fpscan {
namespace {

bool is_from_tcp_stack(const Sample& sample) {
  return sample.tcp_header_length > 20 && sample.ttl <= kHighestUsualTtl &&
         (sample.dont_fragment || sample.source.is_v6);
}

void measure_members(const Scene& scene, const Bitset& members, Traits& traits) {
  traits.samples = members.count();
  traits.first_ns = std::numeric_limits<std::int64_t>::max();
  Tally flows(traits.samples);
  Tally contents(traits.samples);
  double quic = 0;
  double rtp = 0;
  members.for_each([&](std::size_t i) {
    const Sample& sample = scene[i];
    traits.packets += sample.weight;
    traits.bytes += sample.weight * sample.wire_length;
    traits.first_ns = std::min(traits.first_ns, sample.time_ns);
    traits.last_ns = std::max(traits.last_ns, sample.time_ns);
    flows.add(sample.flow);
    contents.add(sample.content, sample.weight);
    if (sample.presampled) traits.presampled += sample.weight;
    if (sample.is_mid_stream()) traits.mid_stream += sample.weight;
    if (is_from_tcp_stack(sample)) traits.from_tcp_stack += sample.weight;
    if (could_be_quic(sample)) quic += sample.weight;
    if (could_be_rtp(sample)) rtp += sample.weight;
  });
  traits.flows = flows.entries().size();
  traits.sources = scene.tally_sources(members).entries().size();
  traits.presampled /= traits.packets;
  traits.mid_stream /= traits.packets;
  traits.from_tcp_stack /= traits.packets;
  traits.quic_or_rtp = std::max(quic, rtp) / traits.packets;
  traits.repeated = contents.weight_of_heaviest(4) / traits.packets;
}

// Long pauses do not count, so that captures of two days, or a stray timestamp, keep their rate.
double active_seconds(const Scene& scene, const Bitset& members, const Traits& traits) {
  constexpr double kLongestPause = 10;
  double seconds = 0;
  std::int64_t previous = -1;
  members.for_each([&](std::size_t i) {
    if (previous >= 0)
      seconds += std::min(std::abs(scene[i].time_ns - previous) / 1e9, kLongestPause);
    previous = scene[i].time_ns;
  });
  return std::min(seconds, (traits.last_ns - traits.first_ns) / 1e9);
}

// A burst is compared with at least a tenth of the capture around it, or any burst would stand out.
void measure_shares(const Scene& scene, const Candidate& candidate, Traits& traits) {
  std::int64_t start = traits.first_ns;
  std::int64_t end = traits.last_ns;
  scene.live().for_each([&](std::size_t i) {
    start = std::min(start, scene[i].time_ns);
    end = std::max(end, scene[i].time_ns);
  });
  const std::int64_t margin =
      std::max<std::int64_t>((end - start) / 10 - (traits.last_ns - traits.first_ns), 0);
  double packets = 0;
  double bytes = 0;
  double of_protocol = 0;
  double mid_stream = 0;
  scene.live().for_each([&](std::size_t i) {
    const Sample& sample = scene[i];
    if (sample.time_ns < traits.first_ns - margin || sample.time_ns > traits.last_ns + margin)
      return;
    packets += sample.weight;
    bytes += sample.weight * sample.wire_length;
    if (sample.protocol == candidate.fingerprint.protocol) of_protocol += sample.weight;
    if (sample.is_mid_stream() && !candidate.members.test(i)) mid_stream += sample.weight;
  });
  traits.share = traits.packets / packets;
  traits.byte_share = traits.bytes / bytes;
  traits.share_of_protocol = traits.packets / std::max(of_protocol, traits.packets);
  traits.per_mid_stream_segment = traits.packets / std::max(mid_stream, 1.0);
  traits.matched_share =
      std::min(1.0, traits.share + scene.weights().of_both(candidate.hits, scene.live()) / packets);
}

}  // namespace

Traits measure(const Scene& scene, const Candidate& candidate, double min_seconds) {
  Traits traits;
  measure_members(scene, candidate.members, traits);
  measure_shares(scene, candidate, traits);
  traits.seconds = std::max(active_seconds(scene, candidate.members, traits), min_seconds);

  const auto commonest = [&](Field field, std::size_t values) {
    return scene.tally(candidate.members, field).weight_of_heaviest(values) / traits.packets;
  };
  if (traits.presampled > 0 || traits.mid_stream > 0) {
    traits.ports_scattered =
        commonest(Field::source_port, 2) < 0.25 && commonest(Field::destination_port, 2) < 0.25;
    traits.one_window = commonest(Field::tcp_window, 1) > 0.9;
  }
  traits.random_sizes = traits.flows < kSeveralFlows && commonest(Field::length, 1) < 0.05;
  const miner::Weights& weights = scene.weights();
  traits.relatives_per_packet = weights.of_both(candidate.relatives, scene.live()) / traits.packets;
  if (scene.has_baseline()) {
    traits.baseline_share =
        weights.of_both(candidate.hits, scene.baseline()) / weights.of(scene.baseline());
  }
  return traits;
}

}  // namespace edgeutils::fpscan
