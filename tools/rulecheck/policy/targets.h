// Which files the operands stand for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/rulecheck/input/source.h"
#include "tools/rulecheck/input/target.h"
#include "tools/rulecheck/policy/policy.h"

namespace edgeutils::rulecheck {

struct Operands {
  std::vector<std::string> paths;
  std::optional<std::string> stdin_name;
};

// Throws if there are none.
std::vector<Target> find_targets(const Operands& operands, const Policy& policy);

// When the policy's whole directory was checked, a glob that matched nothing is a check turned off.
Findings unused_globs(const Operands& operands, const Policy& policy,
                      const std::vector<Target>& targets);

}  // namespace edgeutils::rulecheck
