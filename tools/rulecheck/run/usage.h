#pragma once

#include "common/cli/command.h"

namespace edgeutils::rulecheck {

// Throws at an option that this run would ignore: its user would trust a check that never ran.
void refuse_unused_options(const Command& command);

}  // namespace edgeutils::rulecheck
