#pragma once

#include <exception>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "tools/rulecheck/checks/checks.h"
#include "tools/rulecheck/checks/schema_finder.h"
#include "tools/rulecheck/schema/schema.h"

namespace edgeutils::rulecheck {

// Applies the schemas that the checks give for a file, or else the one that it finds. Each schema
// is compiled once.
class SchemaChecker {
 public:
  SchemaChecker(SchemaOptions options, FinderOptions finder)
      : options_(std::move(options)), finder_(std::move(finder)) {}

  // One of `checks.schemas`. A fault in it is an Error.
  const Schema& given(const std::string& path, const Checks& checks);
  void check(const Source& source, const Checks& checks, Findings& findings);
  // After all files: a warning for each schema that was found and could not be used.
  [[nodiscard]] Findings unapplied() const;

  // The addresses that were needed so far, and have no local copy.
  [[nodiscard]] const std::set<std::string>& missing() const { return missing_; }
  // The files that name a schema, which nobody asked to apply.
  [[nodiscard]] std::size_t files_passed_over() const { return passed_over_.size(); }

 private:
  struct Compiled {
    std::optional<Schema> schema;
    std::exception_ptr failure;
    bool has_warned = false;
  };
  struct Unapplied {
    Location where;
    std::string cause;
    std::string hint;
    std::set<std::string> files;
  };

  Compiled& compiled(const std::string& address, const Checks& checks);  // Throws Error.
  const Schema* usable(const FoundSchema& found, const Checks& checks);

  SchemaOptions options_;
  SchemaFinder finder_;
  std::map<std::pair<std::string, bool>, Compiled> schemas_;
  std::map<std::string, Unapplied> unapplied_;
  std::set<std::string> missing_;
  std::set<std::string> passed_over_;
};

}  // namespace edgeutils::rulecheck
