#pragma once

#include <map>
#include <string>

#include "tools/rulecheck/checks/checks.h"
#include "tools/rulecheck/input/source.h"
#include "tools/rulecheck/run/ruleset_checker.h"
#include "tools/rulecheck/schema/schema.h"

namespace edgeutils::rulecheck {

// Runs every check on a source that has been parsed.
class Checker {
 public:
  Checker(SchemaOptions options, RulesetChecker& rulesets)
      : options_(std::move(options)), rulesets_(rulesets) {}

  // Compiles the schemas, so that a bad one is an Error before any file is read.
  void prepare(const Checks& checks);
  void check(Source& source, Source* previous, const Checks& checks, Findings& findings);

 private:
  void match_columns(Source& table, Source* previous, const Checks& checks);
  const Schema& schema(const std::string& path, const Checks& checks);

  SchemaOptions options_;
  RulesetChecker& rulesets_;
  std::map<std::pair<std::string, bool>, Schema> schemas_;
};

}  // namespace edgeutils::rulecheck
