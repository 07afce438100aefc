#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/base/units.h"
#include "common/time/hold.h"
#include "tools/fpscan/detect/detector.h"
#include "tools/fpscan/watch/cadence.h"

namespace edgeutils::fpscan {

// The rules of a watcher. Each analysis describes a flood a little differently, so a rule stays as
// it is for as long as it covers its vector, and then for the hold.
class RuleBook {
 public:
  explicit RuleBook(Duration hold) : hold_(hold) {}

  // `vector` was detected in `window`, and `finding` describes it. Rules that cover it are held
  // longer; if they do not suffice and it is `strong` enough, it gets a rule. True on a change.
  bool note(const FloodVector& vector, const Finding& finding, std::span<const Sample> window,
            bool strong);
  // Holds longer each blocking rule that alone matches a flood's worth of `recent`, which spans
  // `duration`, even if that was not recognised as a flood this time.
  void sustain(std::span<const Sample> recent, Duration duration, const Thresholds& thresholds);
  // Withdraws the rules whose hold has passed. True if there were any.
  bool expire(Duration now);

  [[nodiscard]] bool empty() const { return active_.empty(); }
  [[nodiscard]] std::vector<Finding> findings() const;

 private:
  struct Entry {
    Fingerprint fingerprint;
    Finding finding;
    HoldDown hold;
    bool refined = false;
  };

  bool refine(const FloodVector& vector, const Finding& finding, std::span<const Sample> window);
  void add(const FloodVector& vector, const Finding& finding, std::span<const Sample> window);

  Duration hold_;
  std::vector<Entry> active_;    // Oldest first.
  std::vector<Entry> released_;  // Kept to recognise a recurrence.
};

}  // namespace edgeutils::fpscan
