// Which files the operands stand for.
#pragma once

#include <string>
#include <vector>

#include "tools/rulecheck/options.h"
#include "tools/rulecheck/policy.h"
#include "tools/rulecheck/source.h"

namespace edgeutils::rulecheck {

struct Target {
  std::string path;         // "-" is standard input.
  std::string name;         // For messages, and for its extension.
  std::string policy_path;  // From the policy's directory. Empty if it is outside, or has no name.
  std::string walked_path;  // From the directory operand that led to it, if one did.
};

// Throws if there are none.
std::vector<Target> find_targets(const Options& options, const Policy& policy);

// When the policy's whole directory was checked, a glob that matched nothing is a check turned off.
Findings unused_globs(const Options& options, const Policy& policy,
                      const std::vector<Target>& targets);

}  // namespace edgeutils::rulecheck
