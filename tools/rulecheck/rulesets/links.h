#pragma once

#include <vector>

#include "common/rules/read.h"

namespace edgeutils::rulecheck {

inline constexpr std::size_t kLongestExecuteChain = 1000;

// Checks execute and skip rules against all the rulesets given: targets that are missing, cycles,
// and rules that depend on a disabled execute rule.
void check_links(const std::vector<rules::Ruleset>& rulesets, const rules::FindingSink& sink);

// The id that an execute rule names, or null.
const document::Value* executed_id(const rules::Rule& rule);
// Whether a skip rule leaves out the rest of its own ruleset.
bool skips_own_ruleset(const rules::Rule& skip);
// What other rules call a ruleset: its id, or without one its name.
std::string_view reference_name(const rules::Ruleset& ruleset);

}  // namespace edgeutils::rulecheck
