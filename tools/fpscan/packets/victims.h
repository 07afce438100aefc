#pragma once

#include <vector>

#include "tools/fpscan/engine/parameters.h"
#include "tools/fpscan/packets/sample.h"

namespace edgeutils::fpscan::packets {

// A host, or a network over which unproven packets are spread, and the traffic to it.
struct Target {
  Prefix prefix;
  Rows traffic;
  Rows baseline;
};

struct Targets {
  std::vector<Target> targets;  // Those that get enough unproven packets to judge.
  Rows scattered;               // The traffic to all other addresses.
};

Targets split_by_target(const Rows& traffic, const Rows& baseline, const Parameters& parameters);

// The longest prefix that holds the destinations of all but a few stray rows.
Prefix destination_of(const Rows& rows, const Parameters& parameters);

}  // namespace edgeutils::fpscan::packets
