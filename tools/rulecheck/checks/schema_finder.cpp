#include "tools/rulecheck/checks/schema_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "common/base/text.h"
#include "common/io/path.h"
#include "tools/rulecheck/schema/uri.h"

namespace edgeutils::rulecheck {
namespace {

// A name is a URI, or a path from the file that holds it.
std::string address_from(const std::string& file, std::string_view name) {
  if (name.find("://") != std::string_view::npos || name.starts_with("urn:"))
    return std::string(name);
  const std::size_t fragment = std::min(name.find('#'), name.size());
  const std::filesystem::path path =
      (std::filesystem::path(file).parent_path() / name.substr(0, fragment)).lexically_normal();
  if (fragment + 1 >= name.size()) return path;
  return file_uri(std::filesystem::absolute(path)) + std::string(name.substr(fragment));
}

struct SchemaComment {
  std::size_t line;
  std::string_view name;
};

// "# yaml-language-server: $schema=NAME" and "# $schema: NAME" in YAML, "#:schema NAME" in TOML.
std::vector<SchemaComment> schema_comments(const Source& source) {
  const bool is_toml = source.syntax == document::Syntax::toml;
  std::vector<SchemaComment> comments;
  if (!is_toml && source.syntax != document::Syntax::yaml) return comments;
  if (source.text.find(is_toml ? "#:schema" : "$schema") == std::string::npos) return comments;
  const std::vector<std::string_view> lines = split_lines(source.text);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (!lines[i].starts_with('#')) continue;
    const std::vector<std::string_view> words = split_words(lines[i].substr(1));
    if (words.size() < 2) continue;
    constexpr std::string_view kSetting = "$schema=";
    if (words[0] == (is_toml ? ":schema" : "$schema:")) {
      comments.push_back({source.first_line + i, words[1]});
    } else if (words[0] == "yaml-language-server:" && words[1].starts_with(kSetting)) {
      comments.push_back({source.first_line + i, words[1].substr(kSetting.size())});
    }
  }
  return comments;
}

std::string chart_schema_for(const std::string& file) {
  if (base_name(file) != "values.yaml") return {};
  const std::string schema = address_from(file, "values.schema.json");
  const bool both =
      !real_path(schema).empty() && !real_path(address_from(file, "Chart.yaml")).empty();
  return both ? schema : "";
}

}  // namespace

std::vector<FoundSchema> schemas_named_by(const Source& source) {
  const std::vector<SchemaComment> comments = schema_comments(source);
  const std::string of_chart = chart_schema_for(source.name);
  std::vector<FoundSchema> found;
  auto comment = comments.begin();
  for (const Value& root : source.documents.items()) {
    // A comment is for the document below it, or for the only one.
    std::optional<SchemaComment> own;
    while (comment != comments.end() &&
           (comment->line <= root.position().line || (source.documents.size() == 1 && !own))) {
      own = *comment++;
    }
    const Value* key = root.find("$schema");
    if (own) {
      found.push_back({&root,
                       own->name == "none" ? "" : address_from(source.name, own->name),
                       {source.name, own->line, 1}});
    } else if (key != nullptr && key->is_string() && !key->text().empty()) {
      found.push_back({&root, address_from(source.name, key->text()), source.where(*key)});
    } else if (!of_chart.empty()) {
      found.push_back({&root, of_chart, source.where(root)});
    }
  }
  return found;
}

SchemaFinder::SchemaFinder(FinderOptions options) : options_(std::move(options)) {
  for (const std::string& path : options_.catalogs) read_catalog(path);
  for (const std::string& path : options_.kubernetes_directories) {
    if (is_directory(path)) continue;
    throw Error(path, "this is no directory of Kubernetes schemas",
                "give one that holds files such as deployment-apps-v1.json");
  }
}

void SchemaFinder::read_catalog(const std::string& path) {
  const std::vector<Value> documents = document::parse_file(path);
  const Value* entries = documents.size() == 1 ? documents[0].find("schemas") : nullptr;
  if (entries == nullptr || !entries->is_array()) {
    throw Error(path, "this is no catalog of schemas",
                R"(it needs "schemas", a list of objects with "url" and "fileMatch")");
  }
  for (const Value& entry : entries->items()) {
    const Value* url = entry.find("url");
    const Value* globs = entry.find("fileMatch");
    if (url == nullptr || globs == nullptr) continue;
    for (const Value& glob : globs->items()) {
      const std::string text(glob.text().substr(glob.text().starts_with('/') ? 1 : 0));
      const auto wildcards = static_cast<std::size_t>(std::count(text.begin(), text.end(), '*'));
      catalog_.push_back({Glob("**/" + text), text.substr(text.find_last_of("*?]/") + 1),
                          text.size() - wildcards, address_from(path, url->text())});
    }
  }
}

// The most specific glob decides. A tie, as for manifest.json, decides nothing.
std::string SchemaFinder::catalog_address(const std::string& file) const {
  if (catalog_.empty()) return {};
  const std::string path = std::filesystem::absolute(file).lexically_normal().relative_path();
  std::string url;
  std::size_t longest = 0;
  for (const CatalogGlob& one : catalog_) {
    if (one.literal_length < longest || !path.ends_with(one.suffix) || !one.glob.matches(path))
      continue;
    url = one.literal_length > longest || one.url == url ? one.url : "";
    longest = one.literal_length;
  }
  return url;
}

// The names are those of kubeconform's default layout, and of catalogs of custom resources.
std::string SchemaFinder::kubernetes_address(const Value& root) const {
  const Value* api = root.find("apiVersion");
  const Value* named_kind = root.find("kind");
  if (api == nullptr || named_kind == nullptr || !api->is_string() || !named_kind->is_string() ||
      options_.kubernetes_directories.empty()) {
    return {};
  }
  const std::string kind = to_lower(named_kind->text());
  const std::string version = to_lower(base_name(api->text()));
  const std::string group = to_lower(api->text().substr(0, api->text().find('/')));
  const std::string usual =
      group == version
          ? fmt::format("{}-{}.json", kind, version)
          : fmt::format("{}-{}-{}.json", kind, group.substr(0, group.find('.')), version);
  const std::string custom = fmt::format("{}_{}.json", kind, version);
  for (const std::string& directory : options_.kubernetes_directories) {
    for (const std::string& name :
         {group + '/' + custom, usual, custom, "master-standalone-strict/" + usual,
          "master-standalone/" + usual}) {
      std::string path = std::filesystem::path(directory + '/' + name).lexically_normal();
      if (!real_path(path).empty()) return path;
    }
  }
  return std::filesystem::path(options_.kubernetes_directories[0] + '/' + usual).lexically_normal();
}

std::vector<FoundSchema> SchemaFinder::find(const Source& source) const {
  const std::vector<FoundSchema> named = schemas_named_by(source);
  const std::string of_catalog = catalog_address(source.name);
  std::vector<FoundSchema> found;
  auto next_named = named.begin();
  for (const Value& root : source.documents.items()) {
    FoundSchema one{&root, kubernetes_address(root), source.where(root)};
    if (!of_catalog.empty() && real_path(one.address).empty()) one.address = of_catalog;
    if (next_named != named.end() && next_named->document == &root) one = *next_named++;
    if (!one.address.empty()) found.push_back(std::move(one));
  }
  return found;
}

}  // namespace edgeutils::rulecheck
