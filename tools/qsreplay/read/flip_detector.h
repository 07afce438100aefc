#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "tools/qsreplay/store/change.h"

namespace edgeutils::qsreplay {

// Finds keys that keep returning to values they have just left, as when only some runs of a
// generator are broken. One return is a plain revert; a second within six changes is a flip.
class FlipDetector {
 public:
  // Give it each change of the data table, in order. Keys must outlive the detector.
  bool flips(const Change& change, Action action);

 private:
  struct Recent {
    std::array<std::uint64_t, 4> values{};  // Checksums, newest first; 0 is unused.
    unsigned returns = 0;                   // A bit for each change, newest lowest.
  };
  std::unordered_map<std::string_view, Recent> keys_;
};

}  // namespace edgeutils::qsreplay
