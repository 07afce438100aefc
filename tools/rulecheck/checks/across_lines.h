#pragma once

#include <optional>
#include <set>
#include <string>

#include "tools/rulecheck/checks/checks.h"
#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

// The checks by path for JSON Lines that come in batches. Those that compare lines or count them
// wait until the end, and of each line only the keys that they name are kept.
class ChecksAcrossLines {
 public:
  explicit ChecksAcrossLines(const Checks& checks);

  [[nodiscard]] const Checks& for_each_batch() const { return each_batch_; }
  // Takes what it needs from the batch's documents, and holds back its `no-match` findings.
  void add(Source& batch, Findings& findings);
  Findings finish();

 private:
  Value reduced(Value line) const;

  Checks each_batch_;
  Checks at_end_;
  std::set<std::string, std::less<>> keys_;
  bool keeps_whole_lines_ = false;
  bool counts_lines_ = false;
  Source kept_{.syntax = document::Syntax::json_lines};
  std::optional<Findings> unmatched_;  // The paths that no batch has matched so far.
};

}  // namespace edgeutils::rulecheck
