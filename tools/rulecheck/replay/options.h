#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/http/line_parser.h"

namespace edgeutils::rulecheck {

struct ReplayOptions {
  std::vector<std::string> traffic;  // Access logs, or captures.
  http::LogOptions log;
  std::optional<double> max_blocked;
  std::size_t samples = 3;
};

}  // namespace edgeutils::rulecheck
