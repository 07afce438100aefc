#pragma once

#include <chrono>
#include <string>

#include "common/time/timestamp.h"
#include "tools/qsreplay/store/change.h"

namespace edgeutils::qsreplay {

[[nodiscard]] inline Micros to_micros(Duration duration) {
  return std::chrono::duration_cast<std::chrono::microseconds>(duration).count();
}

[[nodiscard]] inline Micros now_micros() { return to_micros(wall_clock().time_since_epoch()); }

// This prints every digit, so that a time copied from the log names exactly that change.
[[nodiscard]] inline std::string format_micros(Micros time) {
  return format_timestamp(Timestamp(std::chrono::microseconds(time)), 6);
}

}  // namespace edgeutils::qsreplay
