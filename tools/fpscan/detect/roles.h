#pragma once

#include <span>

#include "tools/fpscan/sample/sample.h"

namespace edgeutils::fpscan {

// Gives each sample its role, by how its flow behaves. Samples are in order of arrival.
// A conversation moves on: its sequence numbers advance, it is answered, or each packet says
// something new under the same connection's name. A flood repeats itself, or is noise.
void assign_roles(std::span<Sample> samples);

// By a few bits of the payload alone, which random bytes often match: judge many packets.
inline bool could_be_quic(const Sample& sample) {
  constexpr std::uint64_t kHighBits = 0x8080808080808080;
  const bool text =
      sample.head_size == sample.head.size() &&
      ((packet::load_be64(&sample.head[0]) | packet::load_be64(&sample.head[8])) & kHighBits) == 0;
  return sample.is_udp() && sample.head_size > 0 && (sample.head[0] & 0x40) != 0 && !text;
}
inline bool could_be_rtp(const Sample& sample) {
  return sample.is_udp() && sample.head_size > 0 && (sample.head[0] & 0xc0) == 0x80;
}

}  // namespace edgeutils::fpscan
