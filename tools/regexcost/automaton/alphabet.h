#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/regexcost/syntax/tree.h"

namespace edgeutils::regexcost {

using Symbol = std::uint8_t;
using Symbols = std::bitset<256>;

// What an anchor can tell about the character on one side of it.
enum class Side : std::uint8_t { word, newline, other, edge };

// The characters that inputs are made of. Without UTF, a symbol is a byte. With it, the symbols are
// ASCII, a few stock characters, and the first other character that each atom matches.
class Alphabet {
 public:
  explicit Alphabet(const Tree& tree);

  [[nodiscard]] const Symbols& members(std::uint32_t atom) const { return members_[atom]; }
  [[nodiscard]] const Symbols& on_side(Side side) const { return sides_[static_cast<int>(side)]; }
  [[nodiscard]] Side side(Symbol symbol) const;

  // One symbol for each set of characters that the pattern cannot tell apart, most legible first.
  [[nodiscard]] const std::vector<Symbol>& distinct() const { return distinct_; }

  [[nodiscard]] const std::string& spell(Symbol symbol) const { return spellings_[symbol]; }
  [[nodiscard]] std::vector<Symbol> read(std::string_view spelled) const;
  // A character that ends with `byte`, or nothing.
  [[nodiscard]] std::string ending_with(char byte) const;

  // False if some atom may have been left with no symbol.
  [[nodiscard]] bool complete() const { return complete_; }

 private:
  void add_unicode(const Tree& tree);
  [[nodiscard]] Symbols match_all(const Pattern& atom) const;
  void find_distinct();

  std::vector<std::string> spellings_;
  std::vector<Symbols> members_;
  std::vector<Symbols> sides_;
  std::vector<Symbol> distinct_;
  bool utf_;
  bool complete_ = true;
};

}  // namespace edgeutils::regexcost
