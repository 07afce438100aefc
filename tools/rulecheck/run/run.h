#pragma once

#include "tools/rulecheck/run/options.h"

namespace edgeutils::rulecheck {

// Checks the operands, prints the findings, and under --pass copies what is clean.
Exit check_files(const Options& options);
// The same for the expressions of -e.
Exit check_expressions(const Options& options);
// Prints each remote schema that those checks need and lack, and where --schema-dir would find it.
Exit list_missing_schemas(Options options);

}  // namespace edgeutils::rulecheck
