#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/base/text.h"
#include "tools/rulecheck/schema/formats.h"
#include "tools/rulecheck/schema/node.h"
#include "tools/rulecheck/schema/numbers.h"

namespace edgeutils::rulecheck {
namespace {

using document::Member;

template <typename Rules>
Rules& rules(std::unique_ptr<Rules>& group) {
  if (!group) group = std::make_unique<Rules>();
  return *group;
}

// Fills nodes from a queue, so that a long chain of references takes no stack.
class SchemaCompiler {
 public:
  SchemaCompiler(CompiledSchema& out, bool assert_formats)
      : out_(out), assert_formats_(assert_formats) {}

  void compile(SchemaPlace root) {
    node_for(root);
    for (std::size_t next = 0; next < out_.nodes.size();) fill(out_.nodes[next++]);
    if (!missing_.empty()) throw MissingSchemas(first_missing_at_, missing_);
  }

 private:
  const SchemaNode* node_for(SchemaPlace place) {
    const SchemaNode*& known = nodes_[place.schema];
    if (known == nullptr) known = &out_.nodes.emplace_back(SchemaNode{.place = place});
    return known;
  }

  void fill(SchemaNode& node) {
    node_ = &node;
    const Value& schema = *node.place.schema;
    if (!schema.is_object() && !schema.is_boolean()) {
      throw Error(
          node.where(),
          fmt::format("a schema is an object or a boolean, not {}", describe(schema.type())),
          "check the keyword that holds it");
    }
    if (schema.is_boolean() && !schema.is_true()) node.types = 0;
    node.anchors = dynamic_anchors();
    const bool only_reference = is_before_2019() && schema.find("$ref") != nullptr;
    for (const Member& keyword : schema.members()) {
      keyword_ = &keyword;
      if (only_reference && !is("$ref")) continue;
      if (!reference_keyword() && !applicator_keyword() && !assertion_keyword()) warn_if_misspelt();
    }
    const bool asks_more = !node.allowed.empty() || node.number || node.string || node.array ||
                           node.object || node.combinators || node.unevaluated_items ||
                           node.unevaluated_properties;
    if (!asks_more) node.types_that_suffice = node.types;
  }

  const DynamicAnchors* dynamic_anchors() {
    if (resource().dynamic_anchors.empty()) return nullptr;
    DynamicAnchors& anchors = out_.dynamic_anchors[&resource()];
    if (!anchors.empty()) return &anchors;
    for (const auto& [name, schema] : resource().dynamic_anchors) {
      anchors.emplace(name, node_for({schema, &resource()}));
    }
    return &anchors;
  }

  bool reference_keyword() {
    const bool is_recursive = is("$recursiveRef") && draft() == Draft::draft2019;
    const bool is_dynamic = is("$dynamicRef") && draft() == Draft::draft2020;
    if (!is("$ref") && !is_recursive && !is_dynamic) return false;
    expect(value().is_string(), "a string");
    SchemaPlace target{};
    try {
      target = out_.registry.resolve(value(), resource());
    } catch (const MissingSchemas& missing) {
      if (missing_.empty()) first_missing_at_ = missing.where();
      missing_.push_back(missing.uris().front());
      return true;
    }
    Combinators& combinators = rules(node_->combinators);
    (is("$ref") ? combinators.reference : combinators.dynamic_reference) = node_for(target);
    const Value* anchor = target.schema->find("$dynamicAnchor");
    if (is_recursive && has_recursive_anchor(*target.schema))
      combinators.dynamic_anchor = kRecursiveAnchor;
    if (is_dynamic && anchor != nullptr &&
        value().text().ends_with(fmt::format("#{}", anchor->text()))) {
      combinators.dynamic_anchor = anchor->text();
    }
    return true;
  }

  bool applicator_keyword() {
    if (!is_before_2019() && resource().dialect.unevaluated) {
      if (is("unevaluatedItems")) return set(node_->unevaluated_items, subschema());
      if (is("unevaluatedProperties")) return set(node_->unevaluated_properties, subschema());
    }
    return resource().dialect.applicators &&
           (combinator_keyword() || items_keyword() || properties_keyword());
  }

  bool combinator_keyword() {
    auto& group = node_->combinators;
    if (is("allOf")) return set(rules(group).all_of, subschemas());
    if (is("anyOf")) return set(rules(group).any_of, subschemas());
    if (is("oneOf")) return set(rules(group).one_of, subschemas());
    if (is("not")) return set(rules(group).negated, subschema());
    if (is("if")) return set(rules(group).condition, subschema());
    if (is("then")) return set(rules(group).then, subschema());
    return is("else") && set(rules(group).otherwise, subschema());
  }

  bool items_keyword() {
    auto& group = node_->array;
    const Value* items = node_->place.schema->find("items");
    const bool tuple = draft() < Draft::draft2020 && items != nullptr && items->is_array();
    if (tuple ? is("items") : is("prefixItems") && draft() == Draft::draft2020) {
      return set(rules(group).prefix, subschemas());
    }
    if (is(tuple ? "additionalItems" : "items")) return set(rules(group).rest, subschema());
    return is("contains") && set(rules(group).contains, subschema());
  }

  bool properties_keyword() {
    auto& group = node_->object;
    if (is("additionalProperties")) return set(rules(group).additional, subschema());
    if (is("propertyNames")) return set(rules(group).names, subschema());
    if (is("dependencies") || (is("dependentSchemas") && !is_before_2019())) return dependencies();
    if (!is("properties") && !is("patternProperties")) return false;
    expect(value().is_object(), "an object of schemas");
    for (const Member& member : value().members()) {
      if (is("properties")) {
        rules(group).properties[member.name()].schema = subschema(member.value);
      } else {
        rules(group).patterns.emplace_back(pattern(member.key), subschema(member.value));
      }
    }
    return true;
  }

  bool dependencies() {
    expect(value().is_object(), "an object");
    for (const Member& member : value().members()) {
      Dependency dependency{member.name()};
      if (is("dependentRequired") || (is("dependencies") && member.value.is_array())) {
        dependency.required = names(member.value);
      } else {
        dependency.schema = subschema(member.value);
      }
      rules(node_->object).dependencies.push_back(std::move(dependency));
    }
    return true;
  }

  bool assertion_keyword() {
    if (is("format")) return format();
    if (!resource().dialect.validation) return false;
    if (is("type")) return set(node_->types, types());
    if (is("const")) return allow({&value(), 1});
    if (is("enum")) {
      expect(value().is_array(), "an array");
      return allow(value().items());
    }
    if (is("pattern")) return set(rules(node_->string).pattern, pattern(value()));
    if (is("required")) return required();
    if (is("dependentRequired") && !is_before_2019()) return dependencies();
    if (is("uniqueItems")) {
      expect(value().is_boolean(), "true or false");
      return set(rules(node_->array).unique, value().is_true());
    }
    return number_keyword() || count_keyword();
  }

  bool number_keyword() {
    if (is("multipleOf")) {
      expect(is_usable_factor(value()), "a number above zero, of at most 18 digits");
      return set(rules(node_->number).multiple_of, &value());
    }
    const bool upper = is("maximum") || is("exclusiveMaximum");
    if (!upper && !is("minimum") && !is("exclusiveMinimum")) return false;
    // In draft 4, "exclusiveMaximum": true changes the meaning of "maximum".
    bool exclusive = keyword_->name().starts_with("exclusive");
    if (draft() == Draft::draft4 && exclusive && value().is_boolean()) return true;
    const Value* flag = node_->place.schema->find(upper ? "exclusiveMaximum" : "exclusiveMinimum");
    exclusive |= flag != nullptr && flag->is_true();
    expect(value().is_number(), "a number");
    rules(node_->number).bounds.push_back({precise_value(value()), &value(), upper, exclusive});
    return true;
  }

  bool count_keyword() {
    const std::string_view bound = keyword_->name().substr(0, 3);
    if (bound != "min" && bound != "max") return false;
    const std::string_view counted = keyword_->name().substr(3);
    CountRange* range = nullptr;
    if (counted == "Length") range = &rules(node_->string).length;
    if (counted == "Items") range = &rules(node_->array).size;
    if (counted == "Properties") range = &rules(node_->object).size;
    if (counted == "Contains" && !is_before_2019()) range = &rules(node_->array).contained;
    if (range == nullptr) return false;
    expect(value().as_unsigned().has_value(), "a whole number, 0 or more");
    return set(bound == "min" ? range->least : range->most, value().as_unsigned().value_or(0));
  }

  bool format() {
    if (!assert_formats_ && !resource().dialect.asserts_formats) return true;
    if (is_known_format(value().text())) return set(rules(node_->string).format, value().text());
    warn(value(), fmt::format("the format {} is not checked", quote(value().text())));
    return true;
  }

  bool required() {
    ObjectRules& object = rules(node_->object);
    for (const std::string_view name : names(value())) {
      if (!std::exchange(object.properties[name].required, true)) object.required.push_back(name);
    }
    return true;
  }

  bool allow(std::span<const Value> values) {
    AllowedValues& allowed = node_->allowed.emplace_back();
    for (const Value& one : values) {
      if (allowed.set.insert(&one).second) allowed.in_order.push_back(&one);
    }
    return true;
  }

  [[nodiscard]] unsigned types() const {
    static const std::vector<std::string> kNames = {"null",  "boolean", "number", "string",
                                                    "array", "object",  "integer"};
    unsigned bits = 0;
    for (const Value& name : value().is_array() ? value().items() : std::span(&value(), 1)) {
      const auto found = std::find(kNames.begin(), kNames.end(), name.text());
      if (found == kNames.end()) {
        throw Error(resource().where(name), fmt::format("{} is not a type", quote(name.text())),
                    name.is_null() ? "put \"null\" in quotes" : suggest(name.text(), kNames));
      }
      bits |= 1U << static_cast<unsigned>(found - kNames.begin());
    }
    return bits;
  }

  // The standard says to ignore unknown keywords, which would let a slip switch a check off.
  void warn_if_misspelt() const {
    static const std::vector<std::string> kChecks = {"required",
                                                     "properties",
                                                     "additionalProperties",
                                                     "patternProperties",
                                                     "pattern",
                                                     "minimum",
                                                     "maximum",
                                                     "minLength",
                                                     "maxLength",
                                                     "minItems",
                                                     "maxItems",
                                                     "uniqueItems",
                                                     "exclusiveMinimum",
                                                     "exclusiveMaximum",
                                                     "multipleOf",
                                                     "items",
                                                     "allOf",
                                                     "anyOf",
                                                     "oneOf"};
    constexpr std::array<std::string_view, 9> kHarmless = {
        "title",           "description", "default",       "examples",     "definitions",
        "additionalItems", "prefixItems", "minProperties", "maxProperties"};
    const std::string_view name = keyword_->name();
    if (name.starts_with('$') || std::count(kHarmless.begin(), kHarmless.end(), name) > 0) return;
    const std::string meant = nearest_name(name, kChecks);
    if (meant.empty() || meant == name) return;
    warn(keyword_->key, fmt::format("the keyword {} is ignored", quote(name)),
         fmt::format("did you mean '{}'?", meant));
  }

  void warn(const Value& at, std::string message, std::string hint = {}) const {
    out_.warnings.push_back(
        {.where = resource().where(at), .message = std::move(message), .hint = std::move(hint)});
  }

  const SchemaNode* subschema(const Value& schema) {
    return node_for(out_.registry.place_of(schema, resource()));
  }
  const SchemaNode* subschema() { return subschema(value()); }

  std::vector<const SchemaNode*> subschemas() {
    expect(!value().items().empty(), "an array of one or more schemas");
    std::vector<const SchemaNode*> nodes;
    for (const Value& item : value().items()) nodes.push_back(subschema(item));
    return nodes;
  }

  [[nodiscard]] std::vector<std::string_view> names(const Value& list) const {
    std::vector<std::string_view> all;
    for (const Value& item : list.items()) {
      if (item.is_string()) all.push_back(item.text());
    }
    expect(list.is_array() && all.size() == list.size(), "an array of strings");
    return all;
  }

  const Pattern* pattern(const Value& source) {
    expect(source.is_string(), "a string");
    return &out_.patterns.try_emplace(source.text(), source.text(), resource().where(source))
                .first->second;
  }

  void expect(bool holds, std::string_view wanted) const {
    if (holds) return;
    throw Error(resource().where(value()),
                fmt::format("\"{}\" must be {}", keyword_->name(), wanted),
                "correct the schema, or name its draft with \"$schema\"");
  }

  template <typename Target, typename Source>
  static bool set(Target& target, Source source) {
    target = std::move(source);
    return true;
  }

  [[nodiscard]] bool is(std::string_view name) const { return keyword_->name() == name; }
  [[nodiscard]] const Value& value() const { return keyword_->value; }
  [[nodiscard]] const Resource& resource() const { return *node_->place.resource; }
  [[nodiscard]] Draft draft() const { return resource().dialect.draft; }
  [[nodiscard]] bool is_before_2019() const { return draft() < Draft::draft2019; }

  CompiledSchema& out_;
  bool assert_formats_;
  std::unordered_map<const Value*, const SchemaNode*> nodes_;
  std::vector<std::string> missing_;  // All are gathered, so that one download can fetch them.
  Location first_missing_at_;
  // What is being compiled. The *_keyword() functions say whether it was theirs.
  SchemaNode* node_ = nullptr;
  const Member* keyword_ = nullptr;
};

}  // namespace

CompiledSchema::CompiledSchema(const std::string& path, const SchemaOptions& options)
    : registry(options) {
  SchemaCompiler(*this, options.assert_formats).compile(registry.open(path));
}

}  // namespace edgeutils::rulecheck
