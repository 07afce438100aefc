#pragma once

#include <vector>

#include "common/rules/ruleset.h"
#include "tools/rulecheck/input/source.h"
#include "tools/rulecheck/rulesets/terraform.h"
#include "tools/rulecheck/run/options.h"

namespace edgeutils::rulecheck {

// Checks the rulesets and Terraform files among the inputs, and runs traffic and tests through the
// rulesets: all together at the end, or under --each one document at a time.
class RulesetChecker {
 public:
  explicit RulesetChecker(const Options& options) : options_(options) {}

  // Throws unless the traffic and the tests can be read again for each document. A detector's first
  // document may come only with a flood, which is too late to learn of a misspelt name.
  void prepare_for_stream() const;

  // For each file or document that parsed. `previous` may be null.
  void check(const Source& source, const Source* previous, Findings& findings);
  // After all inputs. The sources are gone, so these findings get no excerpt.
  void finish(Findings& findings);

  // For -e, in place of all the above.
  void check_given_expressions(Findings& findings);

 private:
  [[nodiscard]] bool has_requests() const {
    return !options_.replay.traffic.empty() || options_.tests;
  }
  void run_requests(Findings& findings);

  const Options& options_;
  std::vector<rules::Ruleset> rulesets_;
  std::vector<rules::Ruleset> previous_;
  bool has_previous_ = false;
  ExpressionCount terraform_expressions_;
};

}  // namespace edgeutils::rulecheck
