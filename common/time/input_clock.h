#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>

#include "common/time/timestamp.h"

namespace edgeutils {

// The present according to an input's own timestamps, which one or two wild ones cannot move.
//
// A time within `tolerance` of the present is believed at once. A longer leap, ahead or back, is
// believed only when three records in a row make it, and then as far as all three go. So after a
// real gap the clock follows two records late.
class InputClock {
 public:
  explicit InputClock(Duration tolerance = std::chrono::seconds(5)) : tolerance_(tolerance) {}

  // Takes the time of the next record. False if it is not believed yet, in which case the record
  // is best taken to belong to now().
  bool see(Timestamp time) {
    if (leaps_ != 0 || !started_ || std::chrono::abs(time - now_) > tolerance_) [[unlikely]] {
      return see_unusual(time);
    }
    advance_to(time);
    return true;
  }

  // The latest time that is believed. It goes back only if the input's clock really does.
  [[nodiscard]] Timestamp now() const { return now_; }
  // The time that has passed since the first record. It never goes back.
  [[nodiscard]] Duration elapsed() const { return elapsed_; }
  // The number of records whose times were contradicted by those after them.
  [[nodiscard]] std::uint64_t wild() const { return wild_; }

 private:
  bool see_unusual(Timestamp time);
  void advance_to(Timestamp time) {
    if (time <= now_) return;
    elapsed_ += std::min(time - now_, Duration::max() / 2 - elapsed_);
    now_ = time;
  }

  Duration tolerance_;
  bool started_ = false;
  Timestamp now_;
  Duration elapsed_{};
  std::array<Timestamp, 3> leaping_;  // The last `leaps_` times, all on one side of the present.
  std::size_t leaps_ = 0;
  std::uint64_t wild_ = 0;
};

}  // namespace edgeutils
