// Finds schemas by URI, in local files only.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/document/member_index.h"
#include "common/document/parse.h"
#include "tools/rulecheck/schema/schema.h"

namespace edgeutils::rulecheck {

using document::Value;

struct Dialect {
  Draft draft = Draft::draft2020;
  // A meta-schema may switch vocabularies off.
  bool validation = true;
  bool applicators = true;
  bool unevaluated = true;
  bool asserts_formats = false;
};

// A file, or a schema inside one with an "$id" of its own.
struct Resource {
  std::string uri;
  std::string file;
  std::string file_uri;
  const Value* root = nullptr;
  Dialect dialect;
  std::unordered_map<std::string_view, const Value*> anchors;
  std::vector<std::pair<std::string_view, const Value*>> dynamic_anchors;

  [[nodiscard]] Location where(const Value& value) const { return document::where(file, value); }
};

// Draft 2019-09's "$recursiveAnchor" is kept as a dynamic anchor, under a name that no other has.
inline constexpr std::string_view kRecursiveAnchor = "$recursive";
inline bool has_recursive_anchor(const Value& schema) {
  return schema.find("$recursiveAnchor") != nullptr && schema.find("$recursiveAnchor")->is_true();
}

struct SchemaPlace {
  const Value* schema;
  const Resource* resource;
};

class Registry {
 public:
  explicit Registry(SchemaOptions options) : options_(std::move(options)) {}

  SchemaPlace open(const std::string& path_or_uri);
  SchemaPlace resolve(const Value& reference, const Resource& from);
  // The place of a schema that lies directly inside `outer`.
  [[nodiscard]] SchemaPlace place_of(const Value& schema, const Resource& outer) const;

 private:
  const Value& read(const std::string& path);
  const Resource& load(const std::string& path, const std::string& uri, const Dialect& inherited);
  const Resource& add_file(const Value& root, Resource outer);
  const Resource& find_resource(std::string_view address, const Value& reference,
                                const Resource& from);
  [[nodiscard]] std::string local_path(const std::string& uri) const;
  Dialect dialect_of(const Value& schema, const Resource& outer);
  Resource& add_resource(const Value& root, const Resource& outer);
  void index(const Value& schema, Resource& outer);
  std::optional<SchemaPlace> follow_pointer(const Resource& resource, std::string_view pointer);

  SchemaOptions options_;
  std::deque<Value> files_;
  std::deque<Resource> resources_;
  std::unordered_map<std::string, const Resource*> by_uri_;
  std::unordered_map<const Value*, const Resource*> by_root_;
  std::unordered_map<const Value*, document::MemberIndex> indexes_;
};

}  // namespace edgeutils::rulecheck
