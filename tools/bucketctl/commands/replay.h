#pragma once

#include <string>
#include <vector>

#include "tools/bucketctl/commands/common.h"
#include "tools/bucketctl/replay/design.h"
#include "tools/bucketctl/replay/traffic.h"

namespace edgeutils::bucketctl {

struct ReplayOptions {
  TrafficOptions traffic;
  std::vector<std::string> designs;
  Design common;  // The settings that the options give to all designs.
  Format format = Format::text;
};

Exit run_replay(const ReplayOptions& options);

}  // namespace edgeutils::bucketctl
