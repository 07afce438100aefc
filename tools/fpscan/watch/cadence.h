#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "common/base/units.h"

// What the watchers of packets and of requests do alike.
namespace edgeutils::fpscan {

inline constexpr std::size_t kMaxWatchRules = 100;

// When a watcher prints its ruleset: on each change, and again now and then for a reader that
// joins late. Times are since the watcher started.
class Cadence {
 public:
  explicit Cadence(Duration hold) : next_(hold) {}

  enum class Turn : std::uint8_t { silent, repeat, news };

  Turn take_turn(Duration now, bool changed) {
    if (!changed && now < next_) return Turn::silent;
    next_ = now + kRepeatInterval;
    return !std::exchange(spoken_, true) || changed ? Turn::news : Turn::repeat;
  }

 private:
  static constexpr Duration kRepeatInterval = std::chrono::seconds(5);

  // At first a whole hold: until that much quiet, an earlier watcher's rules may still be needed.
  Duration next_;
  bool spoken_ = false;
};

}  // namespace edgeutils::fpscan
