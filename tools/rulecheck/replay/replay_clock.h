#pragma once

#include <algorithm>
#include <chrono>

#include "common/time/timestamp.h"

namespace edgeutils::rulecheck {

// The time that rate limits see, which never goes back. InputClock would follow a sparse log two
// records late, and so limit its clients wrongly. This clock believes a leap at once, and forgets
// it if the next records do not follow, so that one wild timestamp cannot stop it.
class ReplayClock {
 public:
  // Takes the time of the next record, and says how far that is behind the latest one.
  Duration see(Timestamp time) {
    constexpr Duration kLeap = std::chrono::hours(1);
    constexpr Duration kLongerThanAnyLimit = std::chrono::days(8);
    constexpr int kWitnesses = 2;
    if (records_in_doubt_ > 0 && latest_ - time > kLeap) latest_ = time;
    records_in_doubt_ = time - latest_ > kLeap ? kWitnesses : std::max(0, records_in_doubt_ - 1);
    if (time <= latest_) return latest_ - time;
    elapsed_ =
        std::min(elapsed_ + std::min(time - latest_, kLongerThanAnyLimit), Duration::max() / 2);
    latest_ = time;
    return {};
  }

  [[nodiscard]] Timestamp now() const { return Timestamp(elapsed_); }

 private:
  Timestamp latest_{};
  Duration elapsed_{};
  int records_in_doubt_ = 0;
};

}  // namespace edgeutils::rulecheck
