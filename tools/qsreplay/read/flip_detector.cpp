#include "tools/qsreplay/read/flip_detector.h"

#include <algorithm>

namespace edgeutils::qsreplay {

bool FlipDetector::flips(const Change& change, Action action) {
  constexpr std::uint64_t kDeleted = 1;
  constexpr unsigned kFiveChanges = 0b11111;
  const std::uint64_t value = change.value ? checksum_of(*change.value) : kDeleted;
  Recent& recent = keys_[change.key];
  if (value == recent.values.front()) return false;

  const bool returned = action != Action::rollback &&
                        std::count(recent.values.begin(), recent.values.end(), value) != 0;
  const bool returned_lately = (recent.returns & kFiveChanges) != 0;
  std::shift_right(recent.values.begin(), recent.values.end(), 1);
  recent.values.front() = value;
  recent.returns = (recent.returns << 1U) | (returned ? 1U : 0U);
  return returned && returned_lately;
}

}  // namespace edgeutils::qsreplay
