#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/regexcost/automaton/ambiguity.h"
#include "tools/regexcost/engine/input.h"

namespace edgeutils::regexcost {

// Follows text through an automaton, and finds text that leads somewhere in it.
class Walker {
 public:
  Walker(const Automaton& automaton, const Alphabet& alphabet, Budget& budget);

  // The shortest text from one state to another, or without `to` to any match, made of the rarest
  // `allowed` symbols.
  std::optional<std::string> path(StateId from, std::optional<StateId> to,
                                  const Symbols& allowed = ~Symbols());

  // Texts that pass through `loop` and then match, one for each edge that leaves its states, up to
  // a limit.
  std::vector<std::string> exits(const Loop& loop);

  // Chooses a symbol for each place of `shape`, so that the word keeps as many loops going as it
  // can.
  [[nodiscard]] std::string spell_pump(const WordShape& shape) const;

  void restart();
  void read(std::string_view text);
  // Restarts, and returns the loops that each stage's pump keeps busy, in order.
  std::vector<LoopId> busy_loops(const Input& input);
  // A few characters that end every attempt under way without a match. Call restart() next.
  std::string failing_suffix();

 private:
  struct Thread {
    StateId state;
    std::size_t age;  // Characters read without leaving the state's loop.
  };
  std::vector<LoopId> pump(std::string_view pump);
  std::vector<Thread> after(Symbol symbol);
  [[nodiscard]] std::size_t attempts_alive(const std::vector<Thread>& next, Symbol symbol) const;
  [[nodiscard]] std::string pick(const Symbols& from, const std::vector<Symbol>& order) const;

  const Automaton& automaton_;
  const Alphabet& alphabet_;
  Budget& budget_;
  std::vector<Thread> threads_;
  Side last_side_ = Side::edge;
  // Each state's index in the list being built. It is never cleared, so an index counts only if the
  // list has that state there.
  std::vector<std::uint32_t> slot_;
};

}  // namespace edgeutils::regexcost
