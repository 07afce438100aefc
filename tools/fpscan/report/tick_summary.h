#pragma once

#include <cstdint>
#include <vector>

#include "common/base/units.h"
#include "tools/fpscan/report/finding.h"

namespace edgeutils::fpscan {

struct Volume {
  Volume& operator+=(const Volume& other) {
    count += other.count;
    bytes += other.bytes;
    return *this;
  }

  double count = 0;  // Of packets or requests, with sampling taken into account.
  double bytes = 0;
};

// What a watcher saw in one of its ticks, and the rules in force at the end of it.
struct TickSummary {
  Duration elapsed{};  // At the tick's end, since the watcher started.
  Duration length{};
  std::int64_t time_ns = 0;  // At the tick's end, on the input's clock.
  Volume all;
  std::vector<Finding> findings;
  std::vector<Volume> matched;  // For each finding. Traffic counts for the first rule it matches.
};

// For rules whose evidence counts up from tick to tick: by how much since `before`.
Volume growth_of(const Finding& finding, const std::vector<Finding>& before);
bool have_same_expressions(const std::vector<Finding>& a, const std::vector<Finding>& b);

}  // namespace edgeutils::fpscan
