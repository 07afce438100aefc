#pragma once

#include "tools/rulecheck/run/options.h"

namespace edgeutils::rulecheck {

// Prints a policy, for the working directory, that the operands pass and that their likely
// accidents (emptied, halved, doubled, a key lost) would not.
Exit print_starting_policy(const Options& options);

}  // namespace edgeutils::rulecheck
