#include "tools/rulecheck/schema/meta_schemas.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "common/base/text.h"
#include "common/document/parse.h"

namespace edgeutils::rulecheck {
namespace {

using document::Value;
using enum Draft;

// In a shape, @ stands for any schema.
constexpr std::string_view kOneSchema = "@";
constexpr std::string_view kSchemaList = R"({"type":"array","minItems":1,"items":@})";
constexpr std::string_view kSchemaMap = R"({"type":"object","additionalProperties":@})";
constexpr std::string_view kNameList =
    R"({"type":"array","items":{"type":"string"},"uniqueItems":true})";
constexpr std::string_view kCountShape = R"({"type":"integer","minimum":0})";
constexpr std::string_view kTypeName =
    R"({"enum":["array","boolean","integer","null","number","object","string"]})";

struct KeywordGroup {
  std::string_view vocabulary;  // As 2020-12 names it. Empty for what only older drafts define.
  std::string_view names;
  std::string shape;
  Draft first = draft4;
  Draft last = draft2020;
};

const std::vector<KeywordGroup>& keyword_groups() {
  const auto of_type = [](const char* type) { return fmt::format(R"({{"type":"{}"}})", type); };
  const auto text_as = [](const char* format) {
    return fmt::format(R"({{"type":"string","format":"{}"}})", format);
  };
  const auto either = [](std::string_view one, std::string_view other) {
    return fmt::format(R"({{"anyOf":[{},{}]}})", one, other);
  };
  const auto map_of = [](std::string_view shape) { return replace_all(kSchemaMap, "@", shape); };
  const auto set_of = [](std::string_view shape) {
    return fmt::format(R"({{"type":"array","items":{},"minItems":1,"uniqueItems":true}})", shape);
  };
  const std::string schema(kOneSchema);
  const std::string schemas_by_name(kSchemaMap);
  static const std::vector<KeywordGroup> groups = {
      {"core", "id $schema", of_type("string"), draft4, draft4},
      {"core", "$id", text_as("uri-reference"), draft6, draft7},
      {"core", "$id", R"({"type":"string","format":"uri-reference","pattern":"^[^#]*#?$"})",
       draft2019},
      {"core", "$schema", text_as("uri"), draft6},
      {"core", "$ref", text_as("uri-reference"), draft6},
      {"core", "$comment", of_type("string"), draft7},
      {"core", "$anchor", R"({"type":"string","pattern":"^[A-Za-z][\\w.:-]*$"})", draft2019,
       draft2019},
      {"core", "$anchor $dynamicAnchor", R"({"type":"string","pattern":"^[A-Za-z_][\\w.-]*$"})",
       draft2020},
      {"core", "$recursiveRef", text_as("uri-reference"), draft2019, draft2019},
      {"core", "$recursiveAnchor", of_type("boolean"), draft2019, draft2019},
      {"core", "$dynamicRef", text_as("uri-reference"), draft2020},
      {"core", "$vocabulary", map_of(of_type("boolean")), draft2019},
      {"core", "$defs", schemas_by_name, draft2019},
      {"", "definitions", schemas_by_name},
      {"", "dependencies", map_of(either(schema, kNameList))},
      {"applicator", "allOf anyOf oneOf", std::string(kSchemaList)},
      {"applicator", "prefixItems", std::string(kSchemaList), draft2020},
      {"applicator", "not", schema},
      {"applicator", "contains propertyNames", schema, draft6},
      {"applicator", "if then else", schema, draft7},
      {"applicator", "items", either(schema, kSchemaList), draft4, draft2019},
      {"applicator", "items", schema, draft2020},
      {"applicator", "additionalItems additionalProperties", either(of_type("boolean"), schema),
       draft4, draft4},
      {"applicator", "additionalItems", schema, draft6, draft2019},
      {"applicator", "additionalProperties", schema, draft6},
      {"applicator", "properties patternProperties", schemas_by_name},
      {"applicator", "dependentSchemas", schemas_by_name, draft2019},
      {"unevaluated", "unevaluatedItems unevaluatedProperties", schema, draft2019},
      {"validation", "type", either(kTypeName, set_of(kTypeName))},
      {"validation", "const", "{}", draft6},
      {"validation", "enum", set_of("{}"), draft4, draft7},
      {"validation", "enum", of_type("array"), draft2019},
      {"validation", "multipleOf", R"({"type":"number","exclusiveMinimum":0})"},
      {"validation", "minimum maximum", of_type("number")},
      {"validation", "exclusiveMinimum exclusiveMaximum", of_type("boolean"), draft4, draft4},
      {"validation", "exclusiveMinimum exclusiveMaximum", of_type("number"), draft6},
      {"validation", "minLength maxLength minItems maxItems minProperties maxProperties",
       std::string(kCountShape)},
      {"validation", "minContains maxContains", std::string(kCountShape), draft2019},
      {"validation", "pattern", text_as("regex")},
      {"validation", "uniqueItems", of_type("boolean")},
      {"validation", "required", set_of(of_type("string")), draft4, draft4},
      {"validation", "required", std::string(kNameList), draft6},
      {"validation", "dependentRequired", map_of(kNameList), draft2019},
      {"meta-data", "title description", of_type("string")},
      {"meta-data", "default", "{}"},
      {"meta-data", "examples", of_type("array"), draft6},
      {"meta-data", "readOnly writeOnly", of_type("boolean"), draft7},
      {"meta-data", "deprecated", of_type("boolean"), draft2019},
      {"format-annotation", "format", of_type("string")},
      {"content", "contentEncoding contentMediaType", of_type("string"), draft7},
      {"content", "contentSchema", schema, draft2019}};
  return groups;
}

constexpr std::array<std::string_view, 5> kDraftDirectories = {
    "draft-04/", "draft-06/", "draft-07/", "draft/2019-09/", "draft/2020-12/"};

struct MetaSchemaName {
  Draft draft;
  std::string_view vocabulary;  // Empty for the whole draft.
};

std::optional<MetaSchemaName> meta_schema_name(std::string_view uri) {
  constexpr std::string_view kSite = "://json-schema.org/";
  if (uri.find(kSite) == std::string_view::npos) return std::nullopt;
  uri.remove_prefix(uri.find(kSite) + kSite.size());
  if (uri == "schema") return MetaSchemaName{draft7};
  for (std::size_t i = 0; i < kDraftDirectories.size(); ++i) {
    if (!uri.starts_with(kDraftDirectories.at(i))) continue;
    const std::string_view rest = uri.substr(kDraftDirectories.at(i).size());
    if (rest == "schema") return MetaSchemaName{static_cast<Draft>(i)};
    if (rest.starts_with("meta/")) return MetaSchemaName{static_cast<Draft>(i), rest.substr(5)};
  }
  return std::nullopt;
}

bool belongs_to(const KeywordGroup& group, const MetaSchemaName& name) {
  if (name.draft < group.first || name.draft > group.last) return false;
  if (name.vocabulary.empty() || name.vocabulary == group.vocabulary) return true;
  if (name.vocabulary.starts_with("format")) return group.vocabulary.starts_with("format");
  return name.draft == draft2019 && name.vocabulary == "applicator" &&
         group.vocabulary == "unevaluated";
}

// Other schemas refer to these by the names that the published meta-schemas give them.
std::string shared_definitions() {
  return fmt::format(
      R"({{"schemaArray":{0},"stringArray":{1},"simpleTypes":{2},"nonNegativeInteger":{3},)"
      R"("nonNegativeIntegerDefault0":{3},"positiveInteger":{3},"positiveIntegerDefault0":{3}}})",
      kSchemaList, kNameList, kTypeName, kCountShape);
}

}  // namespace

std::optional<Draft> draft_of_meta_schema(std::string_view uri) {
  const std::optional<MetaSchemaName> name = meta_schema_name(uri);
  return name && name->vocabulary.empty() ? std::optional(name->draft) : std::nullopt;
}

std::optional<Value> meta_schema(std::string_view uri) {
  const std::optional<MetaSchemaName> name = meta_schema_name(uri);
  if (!name) return std::nullopt;
  std::vector<std::string> properties;
  for (const KeywordGroup& group : keyword_groups()) {
    if (!belongs_to(group, *name)) continue;
    for (const std::string_view keyword : split_words(group.names))
      properties.push_back(fmt::format(R"("{}":{})", keyword, group.shape));
  }
  if (properties.empty()) return std::nullopt;
  std::string_view anchor;
  std::string_view itself = R"({"$ref":"#"})";
  if (name->draft == draft2019) {
    anchor = R"("$recursiveAnchor":true,)";
    itself = R"({"$recursiveRef":"#"})";
  } else if (name->draft == draft2020) {
    anchor = R"("$dynamicAnchor":"meta",)";
    itself = R"({"$dynamicRef":"#meta"})";
  }
  const std::string text = fmt::format(
      R"({{"$schema":"https://json-schema.org/{}schema",{}"type":{},"{}":{},"properties":{{{}}}}})",
      kDraftDirectories.at(static_cast<std::size_t>(name->draft)), anchor,
      name->draft == draft4 ? R"("object")" : R"(["object","boolean"])",
      name->draft < draft2019 ? "definitions" : "$defs", shared_definitions(),
      join(properties, ","));
  return document::parse_json(replace_all(text, "@", itself));
}

void for_each_subschema(const Value& schema, const std::function<void(const Value&)>& visit) {
  static const std::map<std::string_view, bool> kHoldsThemByName = [] {
    std::map<std::string_view, bool> keywords;
    for (const KeywordGroup& group : keyword_groups()) {
      if (group.shape.find('@') == std::string::npos) continue;
      for (const std::string_view name : split_words(group.names))
        keywords[name] = group.shape.starts_with(R"({"type":"object")");
    }
    return keywords;
  }();
  for (const document::Member& keyword : schema.members()) {
    const auto found = kHoldsThemByName.find(keyword.name());
    if (found == kHoldsThemByName.end()) continue;
    if (found->second) {
      for (const document::Member& member : keyword.value.members()) visit(member.value);
    } else {
      visit(keyword.value);
      for (const Value& item : keyword.value.items()) visit(item);
    }
  }
}

}  // namespace edgeutils::rulecheck
