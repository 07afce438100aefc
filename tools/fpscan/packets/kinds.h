#pragma once

#include <cstddef>

#include "tools/fpscan/engine/front_end.h"
#include "tools/fpscan/packets/sample.h"

namespace edgeutils::fpscan::packets {

inline constexpr std::uint16_t kNtpPort = 123;
inline constexpr std::uint16_t kHttpsPort = 443;
inline constexpr std::uint16_t kFirstClientPort = 1024;

inline bool is_reset(Kind kind) { return kind == Kind::reset || kind == Kind::server_reset; }

// What a packet is by its own bytes. Its flow may then show more.
Kind kind_of(const Sample& sample, const Parameters& parameters);

// The largest share of an ordinary host's packets that are of this kind and unproven.
double usual_share_of(Kind kind, const Parameters& parameters);

// Whether a TCP stack sends this combination.
bool are_ordinary_flags(std::uint8_t flags);

// A hash of the last `labels` labels of the name that a DNS message asks for, if it has more than
// those; for 0, of the whole name. Absent unless they are letters, digits, '-' and '_'.
Value dns_suffix(const Sample& sample, std::size_t labels);

}  // namespace edgeutils::fpscan::packets
