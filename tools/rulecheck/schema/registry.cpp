#include "tools/rulecheck/schema/registry.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/syntax.h"
#include "common/io/path.h"
#include "tools/rulecheck/schema/uri.h"

namespace edgeutils::rulecheck {
namespace {

// Calls `visit` on what may be schemas directly inside this one.
template <typename Visit>
void for_each_subschema(const Value& schema, const Visit& visit) {
  constexpr std::array<std::string_view, 6> kMaps = {
      "$defs",       "definitions", "properties", "patternProperties", "dependentSchemas",
      "dependencies"};
  constexpr std::array<std::string_view, 16> kSchemasOrLists = {"allOf",
                                                                "anyOf",
                                                                "oneOf",
                                                                "not",
                                                                "if",
                                                                "then",
                                                                "else",
                                                                "items",
                                                                "prefixItems",
                                                                "additionalItems",
                                                                "contains",
                                                                "additionalProperties",
                                                                "propertyNames",
                                                                "unevaluatedItems",
                                                                "unevaluatedProperties",
                                                                "contentSchema"};
  for (const document::Member& keyword : schema.members()) {
    if (std::count(kMaps.begin(), kMaps.end(), keyword.name()) > 0) {
      for (const document::Member& member : keyword.value.members()) visit(member.value);
    } else if (std::count(kSchemasOrLists.begin(), kSchemasOrLists.end(), keyword.name()) > 0) {
      visit(keyword.value);
      for (const Value& item : keyword.value.items()) visit(item);
    }
  }
}

std::string_view keyword_text(const Value& schema, std::string_view keyword) {
  const Value* value = schema.find(keyword);
  return value != nullptr ? value->text() : std::string_view();
}

// In draft 7 a "$ref" hides everything beside it.
std::string_view identifier_of(const Value& schema, const Dialect& dialect) {
  if (dialect.draft == Draft::draft7 && schema.find("$ref") != nullptr) return {};
  return keyword_text(schema, "$id");
}

// Whether it holds a form that is an error in 2020-12.
bool needs_draft7(const Value& schema) {
  const Value* items = schema.find("items");
  bool needed =
      (items != nullptr && items->is_array()) || keyword_text(schema, "$id").starts_with('#');
  for_each_subschema(schema, [&](const Value& inner) { needed = needed || needs_draft7(inner); });
  return needed;
}

bool is_file(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

Dialect dialect_from_vocabularies(const Value& vocabularies, const Location& where) {
  Dialect dialect{Draft::draft2020, false, false, false, false};
  for (const document::Member& vocabulary : vocabularies.members()) {
    constexpr std::string_view kStandard = "https://json-schema.org/draft/2020-12/vocab/";
    if (!vocabulary.name().starts_with(kStandard)) {
      if (!vocabulary.value.is_true()) continue;
      throw Error(
          where,
          fmt::format("the vocabulary {} is required, and unknown", quote(vocabulary.name())),
          "use the standard vocabularies of draft 2020-12");
    }
    const std::string_view name = vocabulary.name().substr(kStandard.size());
    dialect.validation |= name == "validation";
    dialect.applicators |= name == "applicator";
    dialect.unevaluated |= name == "unevaluated";
    dialect.asserts_formats |= name == "format-assertion";
  }
  return dialect;
}

}  // namespace

const Value& Registry::read(const std::string& path) {
  std::vector<Value> documents = document::parse_file(path);
  if (documents.size() != 1) {
    throw Error(path, fmt::format("holds {}", plural(documents.size(), "document")),
                "a schema file must hold exactly one");
  }
  if (documents[0].size() == 0 && document::syntax_of_path(path) == document::Syntax::toml) {
    throw Error(path, "the schema is empty", "check that whatever wrote it succeeded");
  }
  return files_.emplace_back(std::move(documents[0]));
}

SchemaPlace Registry::open(const std::string& path) {
  const Resource& resource = load(path, {}, {.draft = options_.draft.value_or(Draft::draft2020)});
  return {resource.root, &resource};
}

const Resource& Registry::load(const std::string& path, const std::string& uri,
                               const Dialect& inherited) {
  const Value& root = read(path);
  const std::string own_uri = file_uri(real_path(path));
  Resource outer{uri.empty() ? own_uri : uri, path, own_uri, &root, inherited};
  if (!options_.draft && needs_draft7(root)) outer.dialect = {Draft::draft7};
  Resource& resource = add_resource(root, outer);
  by_uri_.emplace(outer.uri, &resource);
  index(root, resource);
  return resource;
}

Dialect Registry::dialect_of(const Value& schema, const Resource& outer) {
  const Value* declared = schema.find("$schema");
  if (declared == nullptr) return outer.dialect;
  const std::string uri(declared->text().substr(0, declared->text().find('#')));
  if (uri.ends_with("://json-schema.org/draft/2020-12/schema") ||
      uri.ends_with("://json-schema.org/schema")) {
    return {Draft::draft2020};
  }
  // Draft 7 only added to draft 6.
  if (uri.ends_with("://json-schema.org/draft-07/schema") ||
      uri.ends_with("://json-schema.org/draft-06/schema")) {
    return {Draft::draft7};
  }
  const std::string path = local_path(uri);
  const Value* vocabularies = path.empty() ? nullptr : read(path).find("$vocabulary");
  if (vocabularies != nullptr)
    return dialect_from_vocabularies(*vocabularies, outer.where(*declared));
  throw Error(outer.where(*declared), fmt::format("the dialect {} is not supported", quote(uri)),
              "use draft 2020-12 or 7, or map a meta-schema built on 2020-12 with --schema-dir");
}

Resource& Registry::add_resource(const Value& root, const Resource& outer) {
  const Dialect dialect = dialect_of(root, outer);
  const std::string_view id = identifier_of(root, dialect);
  Resource& resource =
      resources_.emplace_back(Resource{resolve_uri(outer.uri, id.substr(0, id.find('#'))),
                                       outer.file, outer.file_uri, &root, dialect});
  by_uri_.emplace(resource.uri, &resource);
  by_root_.emplace(&root, &resource);
  return resource;
}

void Registry::index(const Value& schema, Resource& outer) {
  if (!schema.is_object()) return;
  const std::string_view id = identifier_of(schema, outer.dialect);
  const bool starts_resource = &schema != outer.root && !id.empty() && !id.starts_with('#');
  Resource& resource = starts_resource ? add_resource(schema, outer) : outer;
  if (id.find('#') < id.size()) resource.anchors.emplace(id.substr(id.find('#') + 1), &schema);
  for (const std::string_view keyword : {"$anchor", "$dynamicAnchor"}) {
    const std::string_view name = keyword_text(schema, keyword);
    if (name.empty()) continue;
    resource.anchors.emplace(name, &schema);
    if (keyword == "$dynamicAnchor") resource.dynamic_anchors.emplace_back(name, &schema);
  }
  for_each_subschema(schema, [&](const Value& inner) { index(inner, resource); });
}

std::string Registry::local_path(const std::string& uri) const {
  std::string best;
  std::size_t longest = 0;
  const auto consider = [&](std::string_view prefix, const std::string& directory) {
    if (!uri.starts_with(prefix) || prefix.size() < longest) return;
    const std::string rest = percent_decoded(uri.substr(prefix.size()));
    if (("/" + rest).find("/../") != std::string::npos) return;
    const std::string path = rest.empty() ? directory : directory + "/" + rest;
    for (const std::string& candidate : {path + ".json", path}) {
      if (!is_file(candidate)) continue;
      best = replace_all(candidate, "//", "/");
      longest = prefix.size();
    }
  };
  consider("file:///", "");
  for (const SchemaDirectory& mapping : options_.directories) {
    consider(mapping.uri_prefix, mapping.directory);
  }
  return best;
}

const Resource& Registry::find_resource(std::string_view address, const Value& reference,
                                        const Resource& from) {
  if (address.empty()) return from;
  const std::string uri = resolve_uri(from.uri, address);
  // Schemas often carry the "$id" they are published under, and refer to the files beside them.
  for (const std::string& candidate : {uri, resolve_uri(from.file_uri, address)}) {
    if (const auto known = by_uri_.find(candidate); known != by_uri_.end()) return *known->second;
    const std::string path = local_path(candidate);
    if (!path.empty()) return load(path, candidate, from.dialect);
  }
  throw Error(from.where(reference), fmt::format("no local file for the reference '{}'", uri),
              "the network is never used: save a copy, and give --schema-dir URI=DIR");
}

SchemaPlace Registry::place_of(const Value& schema, const Resource& outer) const {
  const auto own = by_root_.find(&schema);
  return {&schema, own != by_root_.end() ? own->second : &outer};
}

std::optional<SchemaPlace> Registry::follow_pointer(const Resource& resource,
                                                    std::string_view pointer) {
  SchemaPlace place{resource.root, &resource};
  if (pointer.empty()) return place;
  for (const std::string_view token : split(pointer.substr(1), '/')) {
    const Value& here = *place.schema;
    const std::string key = replace_all(replace_all(token, "~1", "/"), "~0", "~");
    const Value* next = indexes_.try_emplace(&here, here).first->second.find(key);
    const std::uint64_t item = to_unsigned(key).value_or(UINT64_MAX);
    if (item < here.items().size()) next = &here.items()[item];
    if (next == nullptr) return std::nullopt;
    place = place_of(*next, *place.resource);
  }
  return place;
}

SchemaPlace Registry::resolve(const Value& reference, const Resource& from) {
  const std::string_view text = reference.text();
  const std::string_view address = text.substr(0, text.find('#'));
  const std::string fragment =
      percent_decoded(text.substr(std::min(address.size() + 1, text.size())));
  const Resource& resource = find_resource(address, reference, from);
  if (fragment.empty() || fragment.starts_with('/')) {
    if (const std::optional<SchemaPlace> place = follow_pointer(resource, fragment)) return *place;
  } else if (const auto anchor = resource.anchors.find(fragment);
             anchor != resource.anchors.end()) {
    return {anchor->second, &resource};
  }
  throw Error(from.where(reference),
              fmt::format("the reference {} points at nothing in {}", quote(text), resource.file),
              "check the part after '#'");
}

}  // namespace edgeutils::rulecheck
