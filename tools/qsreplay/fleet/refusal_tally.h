#pragma once

#include <cstdint>
#include <string>

#include "common/base/units.h"
#include "tools/qsreplay/store/store.h"

namespace edgeutils::qsreplay {

// Counts what a follower refuses. So that a flood of rubbish costs little, it warns and writes to
// the store at most once a second.
class RefusalTally {
 public:
  void add(const Error& error);
  void record(Store& store);  // Call often.

 private:
  std::string cause_;
  std::uint64_t unrecorded_ = 0;
  Duration recorded_at_{};
  Duration warned_at_{};
};

}  // namespace edgeutils::qsreplay
