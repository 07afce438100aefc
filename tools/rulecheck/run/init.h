#pragma once

#include "tools/rulecheck/run/options.h"

namespace edgeutils::rulecheck {

// Prints a policy, for the working directory, that the operands pass. A directory gets a few
// globs, and a file that is named gets limits from its present shape.
Exit print_starting_policy(const Options& options);

}  // namespace edgeutils::rulecheck
