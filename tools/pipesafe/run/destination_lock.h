// Keeps the runs for one destination from overlapping, and tells which of two began first.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/base/units.h"
#include "common/io/fd.h"
#include "tools/pipesafe/run/destination.h"

namespace edgeutils::pipesafe {

// When a run began, on a clock that is never set back.
struct RunStart {
  std::string boot;
  std::uint64_t nanoseconds = 0;

  static RunStart now();
  [[nodiscard]] bool is_before(const RunStart& other) const {
    return boot == other.boot && nanoseconds < other.nanoseconds;
  }
};

// The locks on a destination's state and on the destination itself. They are byte ranges of
// directories, so no lock file is made, and a full disk or a crash cannot leave one stuck.
class DestinationLock {
 public:
  // Throws NotDelivered after `patience`, or on a stop signal.
  DestinationLock(const Destination& destination, Duration patience);

  [[nodiscard]] std::vector<int> descriptors() const;

 private:
  std::vector<Fd> locks_;
};

// Uniform from 0 to `longest`, and different in every process.
[[nodiscard]] Duration random_duration(Duration longest);
// Sleeps; throws NotDelivered if a stop signal has come or comes.
void pause_for(Duration duration);

}  // namespace edgeutils::pipesafe
