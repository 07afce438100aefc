#pragma once

#include <span>
#include <string>
#include <vector>

#include "tools/fpscan/report/finding.h"
#include "tools/fpscan/requests/judge.h"

namespace edgeutils::fpscan::requests {

struct Flood {
  Fingerprint fingerprint;
  Ground ground = Ground::surge;
  Finding finding;
  std::vector<std::size_t> suspects;  // Indices into the traffic.
};

struct Detection {
  std::vector<Flood> floods;
  Report report;  // Without its findings, which are in `floods`.
};

// Looks at the groups of requests that share a value, and for each that is a flood mines the rule.
Detection detect_request_floods(std::span<const Sample> traffic, std::span<const Sample> baseline,
                                double min_rate);

}  // namespace edgeutils::fpscan::requests
