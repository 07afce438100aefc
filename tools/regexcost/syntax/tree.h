#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tools/regexcost/engine/pattern.h"

namespace edgeutils::regexcost {

using NodeId = std::uint32_t;
inline constexpr std::uint32_t kUnbounded = std::numeric_limits<std::uint32_t>::max();

enum class Kind : std::uint8_t {
  atom,       // One character. `value` indexes Tree::atoms.
  anchor,     // `value` is an Anchor.
  sequence,   // Any number of children.
  choice,     // Alternatives, each a sequence.
  group,      // One choice. `value` is the capture number, or 0.
  lookahead,  // One choice.
  lookbehind,
  repeat,         // One child.
  backreference,  // `value` is the group.
  call,           // `value` is the group, or 0 for the whole pattern.
  condition,      // The test (an assertion, or a verb in place of any other), then a choice.
  define,         // One choice, matched only through calls.
  verb,           // Matches nothing: (*COMMIT), \K, a callout. `value` is a Verb.
};

enum class Anchor : std::uint8_t {
  text_start,
  line_start,
  text_end,
  line_end,
  final_line_end,  // The end, or before a newline that ends the text.
  word_boundary,
  not_word_boundary,
};

enum class Verb : std::uint8_t { other, accept, fail };
enum class Greed : std::uint8_t { plain, lazy, possessive };  // As written: none, ? or +.

struct Node {
  Kind kind = Kind::sequence;
  Span span;
  std::uint32_t value = 0;
  std::vector<NodeId> children{};
  bool negated = false;      // Lookaround.
  bool shared_name = false;  // A reference to a name that several groups have.
  std::uint32_t min = 0;     // This and the rest: repeats.
  std::uint32_t max = 0;
  Greed greed = Greed::plain;
  std::size_t quantifier = 0;  // Where the quantifier starts.
};

// A literal, class or escape that matches one character. PCRE2 itself says which characters.
struct Atom {
  Pattern alone;                // The atom as a whole pattern, under the flags in force at it.
  std::optional<char> literal;  // Set for a plain ASCII character, which needs no engine.
};

// Children come before their parents in `nodes`.
struct Tree {
  std::vector<Node> nodes;
  std::vector<Atom> atoms;     // Distinct.
  std::vector<NodeId> groups;  // By capture number; groups[0] is the root.
  std::string settings;        // Those that lead the pattern, such as (*UTF).
  bool utf = false;

  [[nodiscard]] NodeId root() const { return groups[0]; }
  const Node& operator[](NodeId id) const { return nodes[id]; }
};

}  // namespace edgeutils::regexcost
