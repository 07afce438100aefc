#include "tools/fpscan/detect/judge.h"

#include <algorithm>

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kCrowd = 10;
constexpr double kSmallestFloodPackets = 100;
constexpr double kSmallestFloodShare = 0.1;

bool is_udp_group(const Measured& group) {
  return group.candidate.fingerprint.protocol == packet::kProtocolUdp;
}

bool is_fragments(const Measured& group) {
  return group.candidate.fingerprint.exactly(Field::fragmented) == 1U;
}

// Many servers that answer questions which the victim never asked.
bool is_reflection(const Measured& group) {
  return is_udp_group(group) && group.traits.sources >= kCrowd &&
         (is_fragments(group) || group.candidate.fingerprint.exactly(Field::source_port));
}

// Large answers from one port, even if of few servers. QUIC's are everyday traffic.
bool is_amplified(const Measured& group) {
  const auto port = group.candidate.fingerprint.exactly(Field::source_port);
  return is_udp_group(group) && port && port != 443U && group.traits.sources >= 3 &&
         group.traits.bytes >= 300 * group.traits.packets;
}

// The same part of the traffic as ever, however much more of it there is.
bool is_growth(const Traits& traits) {
  return traits.baseline_share > 0 && traits.matched_share * (1 - traits.baseline_share) <=
                                          4 * traits.baseline_share * (1 - traits.matched_share);
}

bool is_new_crowd(const Traits& traits, bool has_baseline) {
  return has_baseline && traits.baseline_share < traits.share / 20 &&
         traits.sources >= 2 * kCrowd && traits.relatives_per_packet < 0.05;
}

// One or two flows are a download or a call, unless they only repeat themselves, are pings, or
// have no usual size: fast transfers fill their packets.
bool is_lone_blast(const Measured& group) {
  const Fingerprint& fingerprint = group.candidate.fingerprint;
  const Traits& traits = group.traits;
  const std::uint32_t port = fingerprint.exactly(Field::source_port).value_or(0);
  const bool from_the_web = port == 80 || port == 443;
  const bool futile = traits.repeated > 0.9 || traits.random_sizes ||
                      fingerprint.find(Field::icmp_type) != nullptr ||
                      fingerprint.protocol == packet::kProtocolTcp;
  return !from_the_web && traits.packets >= 1000 &&
         traits.packets_per_second() >= (futile ? 1000 : 20'000);
}

bool is_massed(const Measured& group) {
  const Traits& traits = group.traits;
  const double rate = traits.packets_per_second();
  if (traits.sources >= kCrowd) return rate >= (is_reflection(group) ? 5 : 50);
  if (traits.flows >= 100) return rate >= 100 && traits.packets >= 300;
  if (traits.flows >= kSeveralFlows && traits.repeated > 0.9)
    return rate >= 500 && traits.packets >= 300;
  if (traits.flows >= kSeveralFlows) return rate >= 1000 && traits.packets >= 1000;
  return is_lone_blast(group);
}

// Open connections that have little to say show one segment each.
bool could_be_idle_users(const Traits& traits) {
  return traits.mid_stream > 0.9 && traits.from_tcp_stack > 0.5 && !traits.one_window;
}

// In sampled traffic users' flows show one packet each too, so being alone proves nothing.
bool shows_one_sender(const Measured& group) {
  const Fingerprint& fingerprint = group.candidate.fingerprint;
  const Traits& traits = group.traits;
  const auto length = fingerprint.exactly(Field::length);
  if (fingerprint.protocol == packet::kProtocolTcp) {
    if (traits.mid_stream < 0.5) return traits.per_mid_stream_segment >= 0.5;
    const bool uniform = length && traits.share_of_protocol >= 0.6 && traits.one_window &&
                         traits.relatives_per_packet < 0.05;
    return uniform || fingerprint.find(Field::tcp_sequence) != nullptr ||
           (traits.ports_scattered && traits.sources >= kCrowd) ||
           (length == 40U && traits.share_of_protocol >= 0.8 && traits.relatives_per_packet < 0.05);
  }
  if (!is_udp_group(group) || is_fragments(group)) return traits.relatives_per_packet < 0.25;
  if (traits.repeated > 0.9) return true;
  if (traits.relatives_per_packet >= 0.25) return false;
  if (fingerprint.find(Field::payload0) != nullptr && traits.share >= 0.3 &&
      traits.relatives_per_packet < 0.05)
    return true;
  if (is_reflection(group) && fingerprint.exactly(Field::source_port) != 443U) return true;
  if (traits.quic_or_rtp > 0.9) return false;
  return (traits.ports_scattered && traits.sources >= kCrowd) ||
         (length && traits.share_of_protocol >= 0.7) || traits.share >= 0.7;
}

// A busy name or time server gets nothing but lone packets, from everywhere.
bool is_lookup_flood(const Measured& group, bool has_baseline) {
  const Fingerprint& fingerprint = group.candidate.fingerprint;
  const bool all_alike = fingerprint.exactly(Field::length) && group.traits.share >= 0.5 &&
                         fingerprint.exactly(Field::destination_port) != 123U;
  return group.traits.packets_per_second() >= 1000 &&
         (all_alike || is_new_crowd(group.traits, has_baseline));
}

bool shares_a_port(const Fingerprint& a, const Fingerprint& b) {
  const auto overlap = [&](Field field) {
    const Condition* mine = a.find(field);
    const Condition* theirs = b.find(field);
    return mine != nullptr && theirs != nullptr &&
           std::any_of(mine->values.begin(), mine->values.end(),
                       [&](std::uint32_t value) { return theirs->accepts(value); });
  };
  return a.protocol == b.protocol &&
         (overlap(Field::source_port) ||
          (a.find(Field::source_port) != nullptr && overlap(Field::destination_port)));
}

// The flood's own reflectors, or more of them aimed at the same port, or the rest of their packets.
bool is_akin(std::span<const Measured> flood, const Measured& group) {
  return std::any_of(flood.begin(), flood.end(), [&](const Measured& vector) {
    return shares_a_port(group.candidate.fingerprint, vector.candidate.fingerprint) ||
           (is_fragments(group) && is_reflection(vector)) ||
           (is_fragments(vector) && is_reflection(group));
  });
}

// What a vector's rule left out by being narrow: the same kind of packet, to the same port.
bool is_remainder(std::span<const Measured> flood, const Measured& group) {
  const Fingerprint& mine = group.candidate.fingerprint;
  const bool uniform = mine.protocol == packet::kProtocolTcp || mine.exactly(Field::length);
  return uniform && group.traits.presampled < 0.5 && group.traits.sources >= kCrowd &&
         group.traits.relatives_per_packet < 0.2 &&
         std::any_of(flood.begin(), flood.end(), [&](const Measured& vector) {
           const Fingerprint& theirs = vector.candidate.fingerprint;
           return mine.protocol == theirs.protocol && mine.exactly(Field::destination_port) &&
                  mine.exactly(Field::destination_port) == theirs.exactly(Field::destination_port);
         });
}

}  // namespace

bool has_flood_shape(const Measured& group, bool has_baseline) {
  const Traits& traits = group.traits;
  if (traits.samples < kFewestSamples || is_growth(traits) || !is_massed(group)) return false;
  if (group.of_lookups) return is_lookup_flood(group, has_baseline);
  if (traits.relatives_per_packet > 4) return false;
  const bool behaviour_seen = (traits.presampled < 0.5 && !could_be_idle_users(traits)) ||
                              traits.samples >= 16 * traits.flows;
  return behaviour_seen || is_new_crowd(traits, has_baseline) ||
         (traits.samples >= (has_baseline ? kFewestSamples : 3 * kFewestSamples) &&
          shows_one_sender(group));
}

bool amount_to_flood(std::span<const Measured> groups) {
  double packets = 0;
  double share = 0;
  double byte_share = 0;
  for (const Measured& group : groups) {
    packets += group.traits.packets;
    share += group.traits.share;
    byte_share += group.traits.byte_share;
  }
  return packets >= kSmallestFloodPackets &&
         (share >= kSmallestFloodShare || (share >= 0.03 && byte_share >= 0.25));
}

bool belongs_to(std::span<const Measured> flood, const Measured& group, bool has_baseline) {
  const Traits& traits = group.traits;
  const bool shaped = has_flood_shape(group, has_baseline);
  if (shaped && traits.share >= 0.05 && traits.packets >= kSmallestFloodPackets / 2) return true;
  if (group.of_lookups || traits.samples < kFewestFurtherSamples || traits.packets < 20 ||
      is_growth(traits))
    return false;
  const double size = traits.packets / flood[0].traits.packets;
  const bool harmless = group.candidate.collateral <= kTolerableCollateral;
  if (traits.presampled >= 0.5 && traits.mid_stream >= 0.5) return false;
  if (is_akin(flood, group) && traits.sources >= 3 && traits.relatives_per_packet < 1) {
    return size >= (harmless ? 0.003 : 0.01);
  }
  if (is_remainder(flood, group)) return harmless && size >= 0.005;
  if (!harmless || traits.relatives_per_packet >= 0.05) return false;
  if (is_amplified(group)) return size >= 0.003 && traits.samples >= kFewestSamples;
  return shaped && size >= (is_reflection(group) ? 0.01 : 0.05) && traits.samples >= 30;
}

}  // namespace edgeutils::fpscan
