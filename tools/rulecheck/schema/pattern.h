#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"

namespace edgeutils::rulecheck {

// The work that backtracking may do for one document. A step is one item of a pattern, or one byte
// that the engine moves over.
struct PatternBudget {
  static constexpr std::int64_t kStepsPerByte = 1000;  // Each text that is matched adds these.
  std::int64_t steps_left = 2'000'000;
};

// An ECMA-262 pattern, as JSON Schema writes them. RE2 runs it in linear time if it can, and
// otherwise PCRE2 runs it under a budget.
class Pattern {
 public:
  // Throws an Error at `where` if neither can run it.
  Pattern(std::string_view source, const Location& where);

  // Gives nothing if the budget runs out first.
  [[nodiscard]] std::optional<bool> found_in(std::string_view text, PatternBudget& budget) const;
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  struct Engines;

  std::string source_;
  std::shared_ptr<const Engines> engines_;
};

bool is_valid_pattern(std::string_view source);

}  // namespace edgeutils::rulecheck
