#pragma once

#include <vector>

#include "tools/regexcost/automaton/alphabet.h"
#include "tools/regexcost/engine/budget.h"

namespace edgeutils::regexcost {

// The set of surroundings in which all of the anchors along a path hold. Each member pairs the Side
// of the character before with that of the character after.
using Contexts = std::uint16_t;
inline constexpr Contexts kAnyContext = 0xFFFF;
constexpr Contexts context(Side before, Side after) {
  return static_cast<Contexts>(
      1U << (static_cast<unsigned>(before) * 4 + static_cast<unsigned>(after)));
}

using StateId = std::uint32_t;
inline constexpr NodeId kNoNode = std::numeric_limits<NodeId>::max();

struct Move {
  StateId from, to;
  Contexts contexts;
  bool twice;     // The engine has more than one way to make this move.
  NodeId repeat;  // The repeat that this move goes round again, or kNoNode.
};

// The position automaton (Glushkov, 1961): a state for each atom, entered by reading a character
// that the atom matches. It has every path that a backtracking engine can try, and some more:
// atomic groups are plain, lookaheads are side branches, backreferences are copies of their group,
// and a wide bounded repeat is a loop.
struct Positions {
  static constexpr StateId kStart = 0;    // Before the first character.
  static constexpr StateId kRestart = 1;  // The search moving on to a later start.
  std::vector<Symbols> labels;
  std::vector<Contexts> accepting;
  std::vector<Move> moves;
  bool recursive = false;  // Then it lacks the paths that recurse deeply.
};

// Throws GaveUp when the automaton is too large.
Positions build_positions(const Tree& tree, const Alphabet& alphabet, Budget& budget);
// The automaton of the empty pattern. It stands in when the real one is too large to build.
Positions no_positions();

}  // namespace edgeutils::regexcost
