#include "tools/rulecheck/schema/schema.h"

#include "tools/rulecheck/schema/validator.h"

namespace edgeutils::rulecheck {

Schema::Schema(const std::string& path, const SchemaOptions& options)
    : compiled_(std::make_shared<const CompiledSchema>(path, options)) {}

std::vector<Finding> Schema::check(const Value& value, const std::string& file,
                                   std::size_t limit) const {
  std::vector<Finding> findings;
  Validator validator(*compiled_, value, limit);
  for (const Violation& violation : validator.run()) {
    findings.push_back(to_finding(violation, file, comparisons_left_));
  }
  return findings;
}

const std::vector<Finding>& Schema::warnings() const { return compiled_->warnings; }

std::vector<std::string> Schema::key_names() const {
  std::vector<std::string> names;
  for (const SchemaNode& node : compiled_->nodes) {
    if (!node.object) continue;
    for (const auto& property : node.object->properties) names.emplace_back(property.first);
  }
  return names;
}

bool Schema::describes_only(document::Type type) const {
  const SchemaNode* node = &compiled_->nodes.front();
  for (std::size_t hops = 0; hops < kMaxSchemaDepth && node->types == kAnyType; ++hops) {
    if (!node->combinators || node->combinators->reference == nullptr) break;
    node = node->combinators->reference;
  }
  if (node->types != kAnyType) return node->types == type_bit(type);
  // Many schemas leave "type" out and let their keywords imply it.
  return type == document::Type::object ? node->object && !node->array
                                        : node->array && !node->object;
}

}  // namespace edgeutils::rulecheck
