// The checks that are given by path: what a schema cannot say, or says at length.
#pragma once

#include "tools/rulecheck/checks/checks.h"
#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

void check_paths(const Source& source, const Checks& checks, Findings& findings);

// Finds names that lead nowhere, and cycles.
void check_reference(const Source& source, const Reference& reference, Findings& findings);

}  // namespace edgeutils::rulecheck
