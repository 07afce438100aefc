#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tools/rulecheck/checks/schema_checks.h"
#include "tools/rulecheck/input/line_batches.h"
#include "tools/rulecheck/run/options.h"
#include "tools/rulecheck/run/ruleset_checker.h"

namespace edgeutils::rulecheck {

// Reads each target, whole or in pieces, and runs on it the checks that the options and the policy
// ask for. All that it is given must outlive it.
class FileChecker {
 public:
  // Takes the findings of one source, and says whether that source passes.
  using Sink = std::function<bool(Findings, const Source&, const Checks&)>;

  FileChecker(const Options& options, const Policy& policy, const std::vector<Target>& targets,
              Sink sink);

  // Throws at a fault in a schema, in the traffic or in the tests, before any file is read.
  void prepare();
  void check(const Target& target);  // Throws if the file cannot be read.
  void finish();                     // Runs the checks that look across files.

  // Under --pass, the input as it came.
  [[nodiscard]] const std::string& held() const { return held_; }
  [[nodiscard]] std::size_t templates_skipped() const { return templates_skipped_; }
  [[nodiscard]] const SchemaChecker& schemas() const { return schemas_; }
  [[nodiscard]] const std::vector<SchemaDirectory>& schema_directories() const {
    return schema_options_.directories;
  }

 private:
  [[nodiscard]] Checks checks_for(const Target& target) const;
  [[nodiscard]] bool compares(const Checks& checks) const;
  bool needs_whole_file(const Checks& checks);
  void check_file(const Target& target, const Checks& checks);
  void check_batches(LineBatches batches, const Checks& checks);
  void check_stream(const Target& target, const Checks& checks);
  std::map<std::string, Source> first_versions(const Target& target, const Checks& checks,
                                               bool yaml);
  void check_documents(Source& source, Source* previous, const Checks& checks, Findings& findings);
  void match_columns(Source& table, Source* previous, const Checks& checks);

  const Options& options_;
  const Policy& policy_;
  const std::vector<Target>& targets_;
  Sink sink_;
  PreviousVersions previous_;
  SchemaOptions schema_options_;
  SchemaChecker schemas_;
  RulesetChecker rulesets_;
  std::string held_;
  std::size_t templates_skipped_ = 0;
};

}  // namespace edgeutils::rulecheck
