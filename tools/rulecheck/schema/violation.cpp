#include "tools/rulecheck/schema/violation.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "tools/rulecheck/values/wording.h"

namespace edgeutils::rulecheck {
namespace {

std::string expected_types(const Violation& violation) {
  unsigned types = violation.node->types;
  for (const auto& other : violation.also) types |= other.first->types;
  std::vector<std::string> names;
  if ((types & kIntegerBit) != 0) names.emplace_back("an integer");
  for (unsigned bit = 0; (1U << bit) < kIntegerBit; ++bit) {
    if ((types & (1U << bit)) != 0) names.emplace_back(describe(static_cast<document::Type>(bit)));
  }
  if (names.empty()) return "the schema allows no value here";
  return fmt::format("expected {}, found {}", join(names, " or "),
                     shown_with_type(*violation.value));
}

std::vector<const Value*> allowed_values(const Violation& violation) {
  if (violation.also.empty()) return violation.node->allowed[violation.detail].in_order;
  std::vector<const Value*> values;
  ValueSet seen;
  for (const auto& [node, index] : violation.also) {
    for (const Value* value : node->allowed[index].in_order) {
      if (seen.insert(value).second) values.push_back(value);
    }
  }
  return values;
}

std::string suggestion_for(const Value& value, const std::vector<std::string>& names,
                           std::size_t& comparisons_left) {
  if (comparisons_left == 0) return {};
  comparisons_left -= std::min(comparisons_left, names.size());
  return did_you_mean(value.text(), names);
}

void describe_allowed(const Violation& violation, Finding& finding, std::size_t& comparisons_left) {
  constexpr std::size_t kMostListed = 10;
  constexpr std::size_t kMostCompared = 1000;
  const std::vector<const Value*> values = allowed_values(violation);
  std::vector<std::string> listed;
  std::vector<std::string> names;
  for (const Value* value : std::span(values).first(std::min(values.size(), kMostCompared))) {
    if (listed.size() < kMostListed) listed.push_back(shown(*value));
    if (value->is_string()) names.emplace_back(value->text());
  }
  if (values.size() > kMostListed)
    listed.push_back(fmt::format("and {} more", values.size() - kMostListed));
  finding.message = fmt::format("expected {}{}, found {}", values.size() == 1 ? "" : "one of ",
                                join(listed, ", "), shown(*violation.value));
  finding.hint = suggestion_for(*violation.value, names, comparisons_left);
}

std::string out_of_range(std::size_t count, std::string_view noun, const CountRange& range) {
  return count < range.least
             ? fmt::format("{}, fewer than the minimum of {}", plural(count, noun), range.least)
             : fmt::format("{}, more than the maximum of {}", plural(count, noun), range.most);
}

std::string broken_bound(const NumberBound& bound, const Value& value) {
  const char* inclusive = bound.upper ? "above the maximum of" : "below the minimum of";
  const char* exclusive = bound.upper ? "not below" : "not above";
  return fmt::format("{} is {} {}", shown(value), bound.exclusive ? exclusive : inclusive,
                     shown(*bound.written));
}

std::string cause_of(const Violation& violation) {
  const SchemaNode& node = *violation.node;
  const Value& value = *violation.value;
  switch (violation.kind) {
    case ViolationKind::type: return expected_types(violation);
    case ViolationKind::bound: return broken_bound(node.number->bounds[violation.detail], value);
    case ViolationKind::multiple:
      return fmt::format("{} is not a multiple of {}", shown(value),
                         shown(*node.number->multiple_of));
    case ViolationKind::length:
      return out_of_range(count_characters(value.text()), "character", node.string->length);
    case ViolationKind::pattern:
      return fmt::format("{} does not match the pattern {}", shown(value),
                         quote(node.string->pattern->source()));
    case ViolationKind::pattern_budget:
      return fmt::format(
          "the pattern {} needs more work on {} than its limit allows, so the rest "
          "of the document is unchecked",
          quote(violation.name), shown(value));
    case ViolationKind::format:
      return fmt::format("{} is not a valid {}", shown(value), node.string->format);
    case ViolationKind::size:
      return value.is_array() ? out_of_range(value.size(), "item", node.array->size)
                              : out_of_range(value.size(), "key", node.object->size);
    case ViolationKind::unique:
      return fmt::format("{} appears again, and items must be unique", shown(value));
    case ViolationKind::contains:
      return "\"contains\" matches " +
             out_of_range(violation.detail, "item", node.array->contained);
    case ViolationKind::required:
      return fmt::format("the required key {} is missing", quote(violation.name));
    case ViolationKind::unexpected_key:
      return fmt::format("the key {} is not allowed", quote(value.text()));
    case ViolationKind::negation:
      return fmt::format("{} matches what \"not\" forbids", shown(value));
    case ViolationKind::two_alternatives:
      return fmt::format("matches {} alternatives of \"oneOf\", and must match exactly one",
                         violation.detail);
    default: return fmt::format("matches none of {}", plural(violation.detail, "alternative"));
  }
}

std::vector<std::string> known_keys(const SchemaNode& node) {
  std::vector<std::string> keys;
  if (!node.object) return keys;
  for (const auto& [name, rule] : node.object->properties) {
    if (rule.schema != nullptr && rule.schema->types != 0) keys.emplace_back(name);
  }
  std::sort(keys.begin(), keys.end());
  return keys;
}

}  // namespace

Finding to_finding(const Violation& violation, const std::string& file,
                   std::size_t& comparisons_left) {
  Finding finding{.id = violation.kind == ViolationKind::pattern_budget ? "limit" : "schema",
                  .where = document::where(file, *violation.value)};
  if (violation.kind == ViolationKind::allowed) {
    describe_allowed(violation, finding, comparisons_left);
  } else {
    finding.message = cause_of(violation);
  }
  if (!violation.path.empty()) finding.message.insert(0, violation.path + ": ");
  if (violation.kind == ViolationKind::unexpected_key && comparisons_left > 0) {
    finding.hint = suggestion_for(*violation.value, known_keys(*violation.node), comparisons_left);
  }
  if (finding.hint.empty()) finding.hint = "the rule is at " + to_string(violation.node->where());
  if (violation.other != nullptr) {
    finding.related.push_back(
        {document::where(file, *violation.other),
         violation.kind == ViolationKind::unique ? "first here" : "this key needs it"});
  }
  if (!violation.alternative.empty()) finding.details.push_back(violation.alternative);
  return finding;
}

}  // namespace edgeutils::rulecheck
