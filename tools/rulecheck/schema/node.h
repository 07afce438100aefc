// A schema made ready to run. Keywords are grouped by the type they apply to, and a group that a
// schema does not use is absent, so the common schema costs a few tests per value.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tools/rulecheck/schema/pattern.h"
#include "tools/rulecheck/schema/registry.h"
#include "tools/rulecheck/values/value_set.h"

namespace edgeutils::rulecheck {

struct SchemaNode;

constexpr unsigned type_bit(document::Type type) { return 1U << static_cast<unsigned>(type); }
inline constexpr unsigned kIntegerBit = 1U << 6U;
inline constexpr unsigned kAnyType = 2 * kIntegerBit - 1;

struct CountRange {
  std::size_t least = 0;
  std::size_t most = SIZE_MAX;

  [[nodiscard]] bool holds(std::size_t count) const { return count >= least && count <= most; }
};

struct AllowedValues {
  std::vector<const Value*> in_order;
  ValueSet set;
};

struct NumberBound {
  long double limit;
  const Value* written;
  bool upper;
  bool exclusive;
};

struct NumberRules {
  std::vector<NumberBound> bounds;
  const Value* multiple_of = nullptr;
};

struct StringRules {
  CountRange length;
  const Pattern* pattern = nullptr;
  std::string_view format;
};

struct ArrayRules {
  CountRange size;
  bool unique = false;
  std::vector<const SchemaNode*> prefix;
  const SchemaNode* rest = nullptr;
  const SchemaNode* contains = nullptr;
  CountRange contained{.least = 1};
};

struct PropertyRule;
using NamedProperty = std::pair<const std::string_view, PropertyRule>;

struct PropertyRule {
  const SchemaNode* schema = nullptr;
  bool required = false;
  // The key that followed this one last time. Objects tend to repeat their order, so trying it
  // first spares most searches.
  mutable const NamedProperty* successor = nullptr;
};

struct Dependency {
  std::string_view key;
  std::vector<std::string_view> required;
  const SchemaNode* schema = nullptr;
};

struct ObjectRules {
  CountRange size;
  std::unordered_map<std::string_view, PropertyRule> properties;
  mutable const NamedProperty* first_key = nullptr;  // Likewise for the first key.
  std::vector<std::string_view> required;
  std::vector<std::pair<const Pattern*, const SchemaNode*>> patterns;
  const SchemaNode* additional = nullptr;
  const SchemaNode* names = nullptr;
  std::vector<Dependency> dependencies;
};

// Keywords that apply other schemas to the same value.
struct Combinators {
  const SchemaNode* reference = nullptr;
  const SchemaNode* dynamic_reference = nullptr;
  std::string_view dynamic_anchor;  // Empty if the dynamic reference is in fact static.
  std::vector<const SchemaNode*> all_of, any_of, one_of;
  const SchemaNode* negated = nullptr;
  const SchemaNode* condition = nullptr;
  const SchemaNode* then = nullptr;
  const SchemaNode* otherwise = nullptr;
};

using DynamicAnchors = std::unordered_map<std::string_view, const SchemaNode*>;

struct SchemaNode {
  SchemaPlace place{};
  unsigned types = kAnyType;                // None for the schema `false`.
  unsigned types_that_suffice = 0;          // A value of one of these passes without more ado.
  std::vector<AllowedValues> allowed;       // From "const" and "enum".
  const DynamicAnchors* anchors = nullptr;  // Of its resource, if that has any.
  std::unique_ptr<NumberRules> number;
  std::unique_ptr<StringRules> string;
  std::unique_ptr<ArrayRules> array;
  std::unique_ptr<ObjectRules> object;
  std::unique_ptr<Combinators> combinators;
  const SchemaNode* unevaluated_items = nullptr;
  const SchemaNode* unevaluated_properties = nullptr;

  [[nodiscard]] Location where() const { return place.resource->where(*place.schema); }
};

struct CompiledSchema {
  CompiledSchema(const std::string& path, const SchemaOptions& options);

  Registry registry;
  std::deque<SchemaNode> nodes;  // The first is the root.
  std::unordered_map<std::string_view, Pattern> patterns;
  std::unordered_map<const Resource*, DynamicAnchors> dynamic_anchors;
  std::vector<Finding> warnings;
};

}  // namespace edgeutils::rulecheck
