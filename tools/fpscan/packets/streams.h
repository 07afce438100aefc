#pragma once

#include "tools/fpscan/engine/parameters.h"
#include "tools/fpscan/packets/flow.h"

namespace edgeutils::fpscan::packets {

// Of flows whose replies are not seen, marks as users those that behave like a call, a game or a
// tunnel, and share with the others nothing that independent users would not.
void mark_streams(std::span<const Flow> flows, const Parameters& parameters);

}  // namespace edgeutils::fpscan::packets
