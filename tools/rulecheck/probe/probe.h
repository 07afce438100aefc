#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/units.h"
#include "tools/rulecheck/probe/search.h"
#include "tools/rulecheck/replay/options.h"
#include "tools/rulecheck/report/reporter.h"

namespace edgeutils::rulecheck::probe {

struct ProbeOptions {
  std::optional<std::string> command;
  std::vector<Part> given;  // --cookie and --send-header
  Duration timeout = std::chrono::seconds(1);
  Bounds bounds;
};

Exit run_probe(const ProbeOptions& probe, const ReplayOptions& logs, const ReportOptions& options);

}  // namespace edgeutils::rulecheck::probe
