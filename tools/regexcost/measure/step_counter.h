#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "tools/regexcost/automaton/alphabet.h"

namespace edgeutils::regexcost {

enum class Optimizations : std::uint8_t { all, no_start_checks, none };

struct Run {
  // PCRE2's automatic callouts, one for each item that it tries, and the characters that repeats
  // and backreferences scan between two callouts.
  std::uint64_t steps = 0;
  std::uint64_t callouts = 0;
  std::uint64_t worst_attempt = 0;  // The most steps from one start position.
  std::size_t furthest = 0;         // The furthest position reached.
  bool matched = false;
  bool stopped = false;  // At the cap on steps or on memory, so `steps` is too low.
};

// Counts the work of PCRE2's interpreter. The count depends only on the pattern, the subject and
// the version of PCRE2. Not thread-safe.
class StepCounter {
 public:
  static constexpr std::uint32_t kHeapLimitKiB = 64 * 1024;

  // PCRE2 must accept `pattern`. Throws GaveUp if it cannot be compiled with callouts.
  static std::unique_ptr<StepCounter> make(const Pattern& pattern, const Tree& tree,
                                           const Alphabet& alphabet, Optimizations optimizations);
  StepCounter() = default;
  StepCounter(const StepCounter&) = delete;
  StepCounter& operator=(const StepCounter&) = delete;
  virtual ~StepCounter() = default;

  // In UTF mode, a subject that is not UTF-8 takes no steps.
  virtual Run run(std::string_view subject, std::uint64_t cap) = 0;
  // How many plain steps one step of this pattern is worth: PCRE2 copies every capture each time.
  [[nodiscard]] virtual std::uint64_t step_weight() const = 0;
};

}  // namespace edgeutils::regexcost
