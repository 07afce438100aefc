#include "tools/regexcost/measure/rig.h"

#include "tools/regexcost/engine/work.h"
#include "tools/regexcost/syntax/parse.h"

namespace edgeutils::regexcost {

Rig::Rig(const Pattern& pattern, const Tree& tree, bool optimize)
    : alphabet_(tree),
      meter_(Meter::make(pattern, tree, alphabet_,
                         optimize ? Optimizations::all : Optimizations::none)) {}

std::unique_ptr<Rig> Rig::make(const Pattern& pattern, bool optimize) {
  if (pattern.text.size() > kLongestPattern || Pcre(pattern).rejection()) return nullptr;
  const std::variant<Tree, Rejection> parsed = parse(pattern);
  const Tree* tree = std::get_if<Tree>(&parsed);
  try {
    return tree == nullptr ? nullptr : std::make_unique<Rig>(pattern, *tree, optimize);
  } catch (const GaveUp&) {
    return nullptr;
  }
}

}  // namespace edgeutils::regexcost
