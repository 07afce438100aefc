#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "tools/fpscan/engine/detection.h"

namespace edgeutils::fpscan {

// --min-pps and --min-bps. Either is enough, and with neither every flood passes.
struct Thresholds {
  [[nodiscard]] bool passed_by(double count_per_second, double bits_per_second) const {
    return (!pps && !bps) || (pps && count_per_second >= *pps) || (bps && bits_per_second >= *bps);
  }

  // Whether all the measured vectors against that one's victim pass, at `factor` times their rate.
  [[nodiscard]] bool passed_by(const Flood& flood, std::span<const Flood> all,
                               double factor = 1) const {
    double count = 0;
    double bits = 0;
    for (const Flood& each : all) {
      const Finding& finding = each.rule.finding;
      if (finding.victim != flood.rule.finding.victim) continue;
      count += finding.evidence.count / finding.evidence.seconds;
      bits += 8 * finding.evidence.bytes / finding.evidence.seconds;
    }
    return passed_by(factor * count, factor * bits);
  }

  std::optional<std::uint64_t> pps;
  std::optional<std::uint64_t> bps;
};

}  // namespace edgeutils::fpscan
