#pragma once

#include <memory>

#include "tools/regexcost/measure/step_counter.h"

namespace edgeutils::regexcost {

// Runs a pattern without analysing it. It owns a StepCounter and the alphabet that the counter
// needs.
class PatternRunner {
 public:
  // Null if the pattern cannot be run.
  static std::unique_ptr<PatternRunner> make(const Pattern& pattern, bool optimize);
  PatternRunner(const Pattern& pattern, const Tree& tree, bool optimize);

  StepCounter& counter() { return *counter_; }

 private:
  Alphabet alphabet_;
  std::unique_ptr<StepCounter> counter_;
};

}  // namespace edgeutils::regexcost
