#pragma once

#include <unordered_set>

#include "common/document/value.h"

namespace edgeutils::rulecheck {

struct ByContent {
  std::size_t operator()(const document::Value* value) const { return hash_value(*value); }
  bool operator()(const document::Value* a, const document::Value* b) const { return *a == *b; }
};

// Points into a tree, and holds one of each group of equal values.
using ValueSet = std::unordered_set<const document::Value*, ByContent, ByContent>;

}  // namespace edgeutils::rulecheck
