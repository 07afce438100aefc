#pragma once

#include "tools/regexcost/search/trials.h"

namespace edgeutils::regexcost {

// The last resort for an ambiguous pattern on which no planned input was slow. The automaton does
// not know what a lookaround or an atomic group will let through, so this varies its words at
// random, from a fixed seed, and gives the first input that is slow on `counter`. It has small
// budgets of its own, and their end is no failure.
std::optional<Input> guess_slow_input(const Model& model, StepCounter& counter);

}  // namespace edgeutils::regexcost
