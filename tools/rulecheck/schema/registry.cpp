#include "tools/rulecheck/schema/registry.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/syntax.h"
#include "common/io/path.h"
#include "tools/rulecheck/schema/meta_schemas.h"
#include "tools/rulecheck/schema/uri.h"

namespace edgeutils::rulecheck {
namespace {

std::string_view keyword_text(const Value& schema, std::string_view keyword) {
  const Value* value = schema.find(keyword);
  return value != nullptr ? value->text() : std::string_view();
}

// Up to draft 7 a "$ref" hides everything beside it.
std::string_view identifier_of(const Value& schema, const Dialect& dialect) {
  if (dialect.draft <= Draft::draft7 && schema.find("$ref") != nullptr) return {};
  const bool old_name = dialect.draft == Draft::draft4 && schema.find("$id") == nullptr;
  return keyword_text(schema, old_name ? "id" : "$id");
}

// The newest draft in which none of the schema's forms is an error.
Draft newest_possible_draft(const Value& schema) {
  const auto has = [&](std::string_view keyword, document::Type type) {
    return schema.find(keyword) != nullptr && schema.find(keyword)->type() == type;
  };
  if (has("exclusiveMinimum", document::Type::boolean) ||
      has("exclusiveMaximum", document::Type::boolean)) {
    return Draft::draft4;
  }
  const bool needs_draft7 =
      has("items", document::Type::array) || keyword_text(schema, "$id").starts_with('#');
  Draft draft = needs_draft7 ? Draft::draft7 : Draft::draft2020;
  for_each_subschema(
      schema, [&](const Value& inner) { draft = std::min(draft, newest_possible_draft(inner)); });
  return draft;
}

bool is_file(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

Dialect dialect_from_vocabularies(const Value& vocabularies, const Location& where) {
  Dialect dialect{Draft::draft2020, false, false, false, false};
  for (const document::Member& vocabulary : vocabularies.members()) {
    const std::string_view name = base_name(vocabulary.name());
    const std::string_view prefix =
        vocabulary.name().substr(0, vocabulary.name().size() - name.size());
    if (prefix == "https://json-schema.org/draft/2019-09/vocab/") {
      dialect.draft = Draft::draft2019;
      dialect.unevaluated |= name == "applicator";
    } else if (prefix != "https://json-schema.org/draft/2020-12/vocab/") {
      if (!vocabulary.value.is_true()) continue;
      throw Error(
          where,
          fmt::format("the vocabulary {} is required, and unknown", quote(vocabulary.name())),
          "use the standard vocabularies of draft 2020-12");
    }
    dialect.validation |= name == "validation";
    dialect.applicators |= name == "applicator";
    dialect.unevaluated |= name == "unevaluated";
    dialect.asserts_formats |= name == "format-assertion";
  }
  return dialect;
}

}  // namespace

std::string mapped_path(std::string_view uri, const std::vector<SchemaDirectory>& directories) {
  const SchemaDirectory* best = nullptr;
  for (const SchemaDirectory& mapping : directories) {
    const bool longer = best == nullptr || mapping.uri_prefix.size() >= best->uri_prefix.size();
    if (longer && uri.starts_with(mapping.uri_prefix)) best = &mapping;
  }
  if (best == nullptr) return {};
  const std::string rest = percent_decoded(uri.substr(best->uri_prefix.size()));
  if (("/" + rest + "/").find("/../") != std::string::npos) return {};
  return rest.empty() ? best->directory : replace_all(best->directory + "/" + rest, "//", "/");
}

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

SchemaPlace Registry::open(const std::string& path_or_uri) {
  const Dialect dialect{.draft = options_.draft.value_or(Draft::draft2020)};
  if (path_or_uri.find("://") != std::string::npos && !is_file(path_or_uri)) {
    return resolve(Value::string(path_or_uri),
                   {path_or_uri, path_or_uri, path_or_uri, nullptr, dialect});
  }
  const Resource& resource = load(path_or_uri, {}, dialect);
  return {resource.root, &resource};
}

const Resource& Registry::load(const std::string& path, const std::string& uri,
                               const Dialect& inherited) {
  const Value& root = read(path);
  const std::string own_uri = file_uri(real_path(path));
  return add_file(root, {uri.empty() ? own_uri : uri, path, own_uri, &root, inherited});
}

const Resource& Registry::add_file(const Value& root, Resource outer) {
  const Draft newest = newest_possible_draft(root);
  if (!options_.draft && newest < outer.dialect.draft) outer.dialect = {newest};
  Resource& resource = add_resource(root, outer);
  by_uri_.emplace(outer.uri, &resource);
  index(root, resource);
  return resource;
}

Dialect Registry::dialect_of(const Value& schema, const Resource& outer) {
  const Value* declared = schema.find("$schema");
  if (declared == nullptr) return outer.dialect;
  const std::string uri(declared->text().substr(0, declared->text().find('#')));
  // This address stands for whichever draft was the newest when the schema was written.
  if (uri.ends_with("://json-schema.org/schema")) return {newest_possible_draft(schema)};
  if (const std::optional<Draft> draft = draft_of_meta_schema(uri)) return {*draft};
  const std::string path = local_path(uri);
  const Value* vocabularies = path.empty() ? nullptr : read(path).find("$vocabulary");
  if (vocabularies != nullptr)
    return dialect_from_vocabularies(*vocabularies, outer.where(*declared));
  throw Error(outer.where(*declared), fmt::format("the dialect {} is not supported", quote(uri)),
              "use draft 4, 6, 7, 2019-09 or 2020-12, or map a meta-schema that has a "
              "\"$vocabulary\" with --schema-dir");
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
  if (&schema == resource.root && has_recursive_anchor(schema))
    resource.dynamic_anchors.emplace_back(kRecursiveAnchor, &schema);
  for_each_subschema(schema, [&](const Value& inner) { index(inner, resource); });
}

std::string Registry::local_path(const std::string& uri) const {
  std::string best;
  std::size_t longest = 0;
  const auto consider = [&](const SchemaDirectory& mapping) {
    const std::string path = mapped_path(uri, {mapping});
    if (path.empty() || mapping.uri_prefix.size() < longest) return;
    for (const std::string& candidate : {path + ".json", path}) {
      if (!is_file(candidate)) continue;
      best = candidate;
      longest = mapping.uri_prefix.size();
    }
  };
  consider({"file:///", ""});
  std::for_each(options_.directories.begin(), options_.directories.end(), consider);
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
  std::optional<Value> built_in = meta_schema(uri);
  if (!built_in) throw MissingSchemas(from.where(reference), {uri});
  const Value& root = files_.emplace_back(std::move(*built_in));
  return add_file(root, {uri, uri, uri, &root});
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
