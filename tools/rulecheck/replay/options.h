#pragma once

#include <optional>
#include <string>
#include <vector>

namespace edgeutils::rulecheck {

struct ReplayOptions {
  std::vector<std::string> traffic;  // Access logs, or captures.
  std::string log_format;
  std::optional<double> max_blocked;
  std::size_t samples = 3;
};

}  // namespace edgeutils::rulecheck
