#pragma once

#include "common/report/known.h"
#include "tools/rulecheck/checks/checks.h"
#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

struct ReportOptions {
  FindingFormat format = FindingFormat::text;
  bool strict = false;
  KnownOptions known;
};

// Applies what the policy allows and silences, and prints what is left.
class Reporter {
 public:
  Reporter(const ReportOptions& options, FindingReport::Stream stream);

  // Prints the findings in the order of their lines. True if none of them fails the source.
  bool add(Findings findings, const Source& source, const Checks& checks);
  // An input could not be read, so the known findings must not be rewritten.
  void mark_incomplete() { known_.cancel_update(); }
  Exit finish(std::string_view checked);  // "3 files"

 private:
  [[nodiscard]] bool fails(const Finding& finding) const;

  FindingReport report_;
  KnownFindings known_;
  bool strict_;
  bool summarises_;
};

}  // namespace edgeutils::rulecheck
