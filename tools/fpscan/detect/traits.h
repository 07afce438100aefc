#pragma once

#include <cstddef>
#include <cstdint>

#include "tools/fpscan/detect/vector_search.h"

namespace edgeutils::fpscan {

inline constexpr std::size_t kSeveralFlows = 4;

// Measurements of a candidate, by which it is judged. Shares are of its own packets, unless stated.
struct Traits {
  std::size_t samples = 0;
  std::size_t sources = 0;  // This and `flows` count what is in the sample.
  std::size_t flows = 0;
  double packets = 0;
  double bytes = 0;
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
  double seconds = 0;

  // Of the victim's traffic while it lasted.
  double share = 0;
  double byte_share = 0;
  double share_of_protocol = 0;
  double per_mid_stream_segment = 0;  // Its packets for each TCP segment of others in mid-stream.

  double presampled = 0;
  double repeated = 0;  // With one of the four commonest contents.
  double mid_stream = 0;
  double from_tcp_stack = 0;  // With the options, TTL and DF that operating systems send.
  double quic_or_rtp = 0;  // That could be the one, or that could be the other, whichever is more.
  bool ports_scattered = false;  // No service at either end.
  bool one_window = false;
  bool random_sizes = false;  // Measured only below kSeveralFlows.

  // Packets of conversations that look like it, for each of its own.
  double relatives_per_packet = 0;
  double baseline_share = 0;  // Of the baseline, what it matches.
  double matched_share = 0;   // Of the victim's traffic, what it matches; users' too.

  [[nodiscard]] double packets_per_second() const { return packets / seconds; }
  [[nodiscard]] double bits_per_second() const { return 8 * bytes / seconds; }
};

// No rate is taken over less than `min_seconds`.
Traits measure(const Scene& scene, const Candidate& candidate, double min_seconds);

}  // namespace edgeutils::fpscan
