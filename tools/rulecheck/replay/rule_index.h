#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "common/expr/tree.h"
#include "common/expr/value.h"

namespace edgeutils::rulecheck {

// Finds the few of many conditions that a request could satisfy, in one pass over each text that
// they search. A condition that needs no particular text is always a candidate.
class RuleIndex {
 public:
  // The conditions must outlive it. A null one is always a candidate.
  explicit RuleIndex(const std::vector<const expr::Node*>& conditions);
  RuleIndex(const RuleIndex&) = delete;
  RuleIndex& operator=(const RuleIndex&) = delete;
  ~RuleIndex();

  // Their places in `conditions`, in order. The result lasts until the next call.
  const std::vector<std::size_t>& candidates(expr::Subject& subject);

 private:
  struct SearchedText;

  SearchedText& text_for(const expr::Node& operand);

  std::vector<SearchedText> texts_;
  std::vector<std::size_t> always_;
  std::vector<std::size_t> candidates_;
  std::vector<int> found_;
};

}  // namespace edgeutils::rulecheck
