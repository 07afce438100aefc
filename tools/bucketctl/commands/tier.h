#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bucketctl/caches/latency.h"
#include "tools/bucketctl/commands/common.h"

namespace edgeutils::bucketctl {

struct TierOptions {
  std::vector<std::string> paths;
  std::optional<std::string> previous;
  std::optional<Timestamp> now;
  TierSettings settings;
  std::optional<Format> format;
};

Exit run_tier(const TierOptions& options);

}  // namespace edgeutils::bucketctl
