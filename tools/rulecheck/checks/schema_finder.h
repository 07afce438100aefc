// Which schema a document is meant to follow, found as editors find it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/io/glob.h"
#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

struct FinderOptions {
  std::vector<std::string> catalogs;
  std::vector<std::string> kubernetes_directories;

  [[nodiscard]] bool empty() const { return catalogs.empty() && kubernetes_directories.empty(); }
};

struct FoundSchema {
  const Value* document;
  std::string address;  // A path or a URI. There may be no such file.
  Location where;       // What names it.
};

// The schemas that a file names itself, by a comment or a "$schema" key, or that its chart has.
std::vector<FoundSchema> schemas_named_by(const Source& source);

class SchemaFinder {
 public:
  explicit SchemaFinder(FinderOptions options);  // Reads the catalogs, and throws Error.

  // At most one for each document: the one that it names, or else that of its Kubernetes kind, or
  // else the catalog's.
  [[nodiscard]] std::vector<FoundSchema> find(const Source& source) const;

 private:
  struct CatalogGlob {
    Glob glob;
    std::string suffix;  // What follows the last wildcard, which rules most files out quickly.
    std::size_t literal_length;
    std::string url;
  };

  void read_catalog(const std::string& path);
  [[nodiscard]] std::string catalog_address(const std::string& file) const;
  [[nodiscard]] std::string kubernetes_address(const Value& root) const;

  FinderOptions options_;
  std::vector<CatalogGlob> catalog_;
};

}  // namespace edgeutils::rulecheck
