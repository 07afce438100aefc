// The text of a starting policy.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

// A [[check]] block that this good file passes, and that its likely accidents (emptied, halved,
// doubled, a key lost) would not. `path` is empty for standard input.
std::string suggested_block(const Source& source, const std::string& path);

// Blocks that let these files keep the faults that they have. The map is from the id of a finding
// to paths. Files that are faulty by their kind, such as test fixtures, share one glob.
std::string allowances(const std::map<std::string, std::vector<std::string>>& faulty,
                       const std::vector<std::string>& all_paths);

}  // namespace edgeutils::rulecheck
