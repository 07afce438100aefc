#pragma once

#include <cstdint>
#include <vector>

#include "tools/fpscan/engine/observation.h"

namespace edgeutils::fpscan {

// When some traffic was under way. A few stragglers before or after it do not prolong it.
class Activity {
 public:
  explicit Activity(const Rows& rows);  // Not empty.

  [[nodiscard]] bool includes(const Observation& row) const;
  // Well clear of the activity, and so of its first and last few packets.
  [[nodiscard]] bool is_calm(const Observation& row) const;

 private:
  [[nodiscard]] bool any_busy(std::int64_t first_ns, std::int64_t last_ns) const;

  std::int64_t step_ns_;
  std::vector<std::int64_t> busy_steps_;  // In order.
};

// How long the rows lasted. A pause counts for at most 10 seconds.
double seconds_of(const Rows& rows);

// The largest weight in one second of the clock.
double busiest_second(const Rows& rows);

}  // namespace edgeutils::fpscan
