#pragma once

#include "common/report/known.h"
#include "tools/regexcost/gate/policy.h"
#include "tools/regexcost/sources/gather.h"

namespace edgeutils::regexcost {

struct CheckOptions {
  Sources sources;
  std::optional<Engine> engine;  // In place of each pattern's own.
  Policy policy;
  bool no_optimize = false;
  std::uint64_t length = 8192;
  unsigned jobs = 0;
  KnownOptions known;
  std::optional<std::string> corpus;
  FindingFormat format = FindingFormat::text;
};

// The whole command: gathers, judges and reports.
Exit check(const CheckOptions& options);

}  // namespace edgeutils::regexcost
