#pragma once

#include <vector>

#include "tools/regexcost/automaton/positions.h"

namespace edgeutils::regexcost {

using LoopId = std::uint32_t;
inline constexpr LoopId kNoLoop = std::numeric_limits<LoopId>::max();

struct Edge {
  StateId to;
  bool twice;
  NodeId repeat;
};

struct State {
  Symbols label;  // What is read on entering.
  Contexts accepting = 0;
  std::vector<Edge> edges{};
  std::uint32_t rank = 0;  // No edge leads to a lower rank; states of one loop share theirs.
  LoopId loop = kNoLoop;
};

// A set of states that can all reach each other.
struct Loop {
  std::vector<StateId> states;
  Symbols symbols;
  // The repeats that form it. The loop by which the search restarts has none.
  std::vector<NodeId> repeats;
  bool unbounded = false;
};

// Positions with the anchors resolved: a state beside an anchor is split by the Side of what it
// reads, so that every edge is unconditional. Holds only states reachable from the start.
struct Automaton {
  static constexpr StateId kStart = 0;
  static constexpr LoopId kRestart = 0;
  std::vector<State> states;
  std::vector<Loop> loops;  // By rank.
  // The distinct symbols, starting with those that the most loops read. Among equals, the one that
  // fewer states read comes first.
  std::vector<Symbol> by_loops;
  // The same symbols, starting with those that the fewest loops, and then states, read.
  std::vector<Symbol> by_rarity;
};

Automaton build_automaton(const Positions& positions, const Tree& tree, const Alphabet& alphabet);

}  // namespace edgeutils::regexcost
