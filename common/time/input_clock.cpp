#include "common/time/input_clock.h"

#include <utility>

namespace edgeutils {

bool InputClock::see_unusual(Timestamp time) {
  if (!std::exchange(started_, true)) now_ = time;
  const auto is_near = [this](Timestamp other) {
    return std::chrono::abs(other - now_) <= tolerance_;
  };
  const bool ahead = time > now_;
  if (leaps_ > 0 && (is_near(time) || ahead != (leaping_[0] > now_))) {
    wild_ += std::exchange(leaps_, 0);
  }
  if (is_near(time)) {
    advance_to(time);
    return true;
  }
  leaping_[leaps_++] = time;
  if (leaps_ < leaping_.size()) return false;

  const std::array<Timestamp, 3> witnesses = leaping_;
  leaps_ = 0;
  if (ahead) {
    advance_to(std::ranges::min(witnesses));
  } else {
    now_ = std::ranges::max(witnesses);
  }
  // From the new present, those that go further still are the start of the next leap.
  bool believed = false;
  for (const Timestamp witness : witnesses) believed = see_unusual(witness);
  return believed;
}

}  // namespace edgeutils
