// Matching samples to the servers of a table, and judging whether they can be trusted.
#pragma once

#include <string>
#include <vector>

#include "tools/bucketctl/balance/fleet.h"
#include "tools/bucketctl/balance/metrics.h"

namespace edgeutils::bucketctl {

struct ReadingRules {
  std::string metric;  // Empty takes any.
  std::string label;   // Empty tries the usual ones and then all.
  Duration max_age = std::chrono::minutes(2);
  Timestamp now{};
  std::optional<Timestamp> undated;  // The time of samples that give none.
};

struct Readings {
  Loads loads;
  std::vector<std::string> ignored;  // "s3 (stale)", for each server that should have had one.
};

// Throws if no sample names a server, or if two name the same one at the same time.
Readings match_readings(const Table& table, const std::vector<Sample>& samples,
                        const ReadingRules& rules);

}  // namespace edgeutils::bucketctl
