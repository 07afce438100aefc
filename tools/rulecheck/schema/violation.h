// What the validator found, kept as facts until it is known which ones the user will see.
#pragma once

#include <string>
#include <vector>

#include "tools/rulecheck/schema/node.h"

namespace edgeutils::rulecheck {

enum class ViolationKind : std::uint8_t {
  type,     // Also the schema `false`.
  allowed,  // detail: which of the node's lists.
  bound,    // detail: which of the node's bounds.
  multiple,
  length,
  pattern,
  pattern_budget,  // name: the pattern.
  format,
  size,
  unique,    // other: the earlier equal item.
  contains,  // detail: how many items matched.
  required,  // name: the missing key; other: the key that needs it, if any.
  unexpected_key,
  negation,
  no_alternative,  // detail: how many there are.
  two_alternatives,
};

struct Violation {
  ViolationKind kind;
  const SchemaNode* node;
  const Value* value;
  std::size_t detail = 0;
  std::string_view name;
  const Value* other = nullptr;

  // The validator fills these in.
  std::string path;
  std::size_t depth = 0;
  std::string alternative;  // Says which branch of an anyOf or oneOf this is from.
  // The same fault in the other branches, whose types or values are offered too.
  std::vector<std::pair<const SchemaNode*, std::size_t>> also;
};

using Violations = std::vector<Violation>;

// Looking for the name that was meant costs a comparison with each known one. Those are taken from
// `comparisons_left`, and once it is spent no name is suggested.
Finding to_finding(const Violation& violation, const std::string& file,
                   std::size_t& comparisons_left);

// Given what each branch of a failed anyOf or oneOf found wrong with a value at `depth`: the one
// fault that rules out them all, if there is one, and otherwise the branch most likely meant.
std::optional<Violation> common_fault(const std::vector<Violations>& branches, std::size_t depth);
std::size_t closest_branch(const std::vector<Violations>& branches, std::size_t depth);

}  // namespace edgeutils::rulecheck
