#pragma once

#include "tools/rulecheck/checks.h"
#include "tools/rulecheck/options.h"
#include "tools/rulecheck/source.h"

namespace edgeutils::rulecheck {

// Applies what the policy allows and silences, and prints what is left.
class Reporter {
 public:
  explicit Reporter(const Options& options);

  // Prints the findings in the order of their lines. True if none of them fails the source.
  bool add(Findings findings, const Source& source, const Checks& checks);
  Exit finish(std::string_view checked);  // "3 files"

 private:
  [[nodiscard]] bool fails(const Finding& finding) const;

  FindingReport report_;
  bool strict_;
  bool summarises_;
};

}  // namespace edgeutils::rulecheck
