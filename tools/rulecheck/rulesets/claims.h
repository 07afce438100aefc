// Decides whether single comparisons can all hold at once. The prover combines the answers.
#pragma once

#include <vector>

#include "common/expr/tree.h"

namespace edgeutils::rulecheck {

// A claim says that a comparison, a flag or a call has this outcome.
struct Claim {
  const expr::Node* test;
  bool holds;
  const expr::Field* field;  // The one field that the test reads; null if there are more or none.
};

Claim make_claim(const expr::Node& test, bool holds);

// True only if no packet or request can satisfy all the claims. All but the last are known not to
// contradict each other.
bool contradicts_last(const std::vector<Claim>& claims);

}  // namespace edgeutils::rulecheck
