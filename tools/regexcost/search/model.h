#pragma once

#include <string>
#include <vector>

#include "tools/regexcost/automaton/ambiguity.h"
#include "tools/regexcost/engine/input.h"
#include "tools/regexcost/engine/pcre.h"
#include "tools/regexcost/measure/growth.h"

namespace edgeutils::regexcost {

// What can be said of a pattern without running it.
struct Model {
  Model(Tree parsed, const Pcre& compiled, Budget& budget);

  [[nodiscard]] LoopId loop_of(StateId state) const { return automaton.states[state].loop; }
  [[nodiscard]] bool is_unbounded(const Link& link) const {
    return automaton.loops[loop_of(link.from)].unbounded &&
           automaton.loops[loop_of(link.to)].unbounded;
  }
  // A number of pumps at which every bounded repeat has reached its bound.
  [[nodiscard]] std::size_t pumps_past_bounds(const Input& input) const;

  Tree tree;
  Alphabet alphabet;
  Automaton automaton;
  std::vector<Link> links;
  Degree bound = kLinear;      // No input does worse.
  std::string why_incomplete;  // Why `links` may be incomplete; empty if it is not.

  std::string required;  // A character without which PCRE2 does not start to match.
  std::size_t minimum_length = 0;
  std::string lookahead_text;      // Text that positive lookaheads and conditions ask for.
  std::vector<std::string> words;  // The runs of literal characters.
  bool has_unbounded_repeat = false;
  bool has_wide_repeat = false;   // One with a large count.
  bool has_long_minimum = false;  // One that must go round many times.

 private:
  void find_ambiguity(Budget& budget);
  void survey_repeats();
  void collect_words();
  void append_sample(NodeId id, std::string& text) const;

  std::size_t longest_finite_match_ = 0;
  std::size_t largest_group_count_ = 0;
};

}  // namespace edgeutils::regexcost
