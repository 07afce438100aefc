#pragma once

#include <cstdint>
#include <vector>

#include "tools/rulecheck/rulesets/claims.h"

namespace edgeutils::rulecheck {

// Proves facts about conditions by trying every way to make them true (an analytic tableau). "No"
// may only mean that it found no proof: work is bounded per question, and in all.
class Prover {
 public:
  static constexpr std::int64_t kStepsPerQuestion = 5'000;
  static constexpr std::int64_t kStepsInAll = 3'000'000;

  bool never_holds(const expr::Node& condition) { return impossible({{&condition, true}}); }
  bool always_holds(const expr::Node& condition) { return impossible({{&condition, false}}); }
  bool implies(const expr::Node& premise, const expr::Node& conclusion) {
    return impossible({{&conclusion, false}, {&premise, true}});
  }
  [[nodiscard]] bool exhausted() const { return steps_left_ <= 0; }

 private:
  struct Goal {
    const expr::Node* node;
    bool holds;
  };

  bool impossible(std::vector<Goal> goals);
  bool refute(std::vector<Goal> goals, std::vector<Claim> claims, int depth);

  std::int64_t steps_left_ = kStepsInAll;
  std::int64_t give_up_at_ = 0;
};

}  // namespace edgeutils::rulecheck
