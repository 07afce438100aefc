#pragma once

#include <string>

namespace edgeutils::rulecheck {

// A file that is to be checked.
struct Target {
  std::string path;         // "-" is standard input.
  std::string name;         // For messages, and for its extension.
  std::string policy_path;  // From the policy's directory. Empty if it is outside, or has no name.
  std::string walked_path;  // From the directory operand that led to it, if one did.
};

}  // namespace edgeutils::rulecheck
