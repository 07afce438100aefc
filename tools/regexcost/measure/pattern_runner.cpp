#include "tools/regexcost/measure/pattern_runner.h"

#include "tools/regexcost/engine/budget.h"
#include "tools/regexcost/syntax/parse.h"

namespace edgeutils::regexcost {

PatternRunner::PatternRunner(const Pattern& pattern, const Tree& tree, bool optimize)
    : alphabet_(tree),
      counter_(StepCounter::make(pattern, tree, alphabet_,
                                 optimize ? Optimizations::all : Optimizations::none)) {}

std::unique_ptr<PatternRunner> PatternRunner::make(const Pattern& pattern, bool optimize) {
  if (pattern.text.size() > kLongestPattern || Pcre(pattern).rejection()) return nullptr;
  const std::variant<Tree, Rejection> parsed = parse(pattern);
  const Tree* tree = std::get_if<Tree>(&parsed);
  try {
    return tree == nullptr ? nullptr : std::make_unique<PatternRunner>(pattern, *tree, optimize);
  } catch (const GaveUp&) {
    return nullptr;
  }
}

}  // namespace edgeutils::regexcost
