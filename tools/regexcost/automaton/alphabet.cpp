#include "tools/regexcost/automaton/alphabet.h"

#include <algorithm>
#include <cctype>

#include "common/base/text.h"
#include "tools/regexcost/engine/pcre.h"

namespace edgeutils::regexcost {
namespace {

constexpr std::size_t kAscii = 128;
constexpr std::size_t kSymbolCount = 256;

const std::string& all_characters_past_ascii() {
  static const std::string text = [] {
    std::string all;
    for (char32_t code = kAscii; code <= 0x10FFFF; ++code) {
      if (code < 0xD800 || code > 0xDFFF) append_utf8(all, code);
    }
    return all;
  }();
  return text;
}

int illegibility(std::size_t symbol) {
  if (symbol >= kAscii) return 6;
  const int c = static_cast<int>(symbol);
  if (std::islower(c) != 0) return c == 'x' ? 0 : 1;
  if (std::isalnum(c) != 0) return 2;
  if (std::ispunct(c) != 0) return 3;
  if (std::isspace(c) != 0) return c == ' ' ? 4 : 5;
  return c == 0 ? 7 : 6;
}

Symbols literal_symbols(char literal, bool caseless) {
  Symbols symbols;
  symbols.set(static_cast<Symbol>(literal));
  if (caseless && std::isalpha(literal) != 0) symbols.set(static_cast<Symbol>(literal ^ 0x20));
  return symbols;
}

}  // namespace

Alphabet::Alphabet(const Tree& tree) : utf_(tree.utf) {
  for (std::size_t byte = 0; byte < (utf_ ? kAscii : kSymbolCount); ++byte) {
    spellings_.emplace_back(1, static_cast<char>(byte));
  }
  if (utf_) add_unicode(tree);
  for (const Atom& atom : tree.atoms) {
    members_.push_back(atom.literal ? literal_symbols(*atom.literal, atom.alone.flags.caseless)
                                    : match_all(atom.alone));
  }
  const Symbols word = match_all({tree.settings + "\\w", {.utf = utf_}});
  const Symbols newline = literal_symbols('\n', false);
  const Symbols all = Symbols().set() >> (kSymbolCount - spellings_.size());
  sides_ = {word, newline, all & ~word & ~newline};
  find_distinct();
}

void Alphabet::add_unicode(const Tree& tree) {
  constexpr int kMostScans = 200;  // One scan may read all of Unicode.
  // A letter, a space, a digit, a line separator, an ideograph and a symbol.
  for (const char32_t code : {U'\xE9', U'\xA0', U'\x660', U'\x2028', U'\x4E2D', U'\x1F600'}) {
    append_utf8(spellings_.emplace_back(), code);
  }
  int scans = 0;
  for (const Atom& atom : tree.atoms) {
    if (atom.literal) continue;
    if (++scans > kMostScans || spellings_.size() == kSymbolCount) {
      complete_ = false;
      return;
    }
    const std::string& all = all_characters_past_ascii();
    const std::optional<Span> found = Pcre(atom.alone).find(all);
    if (!found) continue;
    std::string character =
        all.substr(found->begin, utf8_length(std::string_view(all).substr(found->begin)));
    if (std::find(spellings_.begin(), spellings_.end(), character) == spellings_.end()) {
      spellings_.push_back(std::move(character));
    }
  }
}

Symbols Alphabet::match_all(const Pattern& atom) const {
  const Pcre compiled(atom);
  Symbols symbols;
  for (std::size_t i = 0; i < spellings_.size(); ++i) {
    symbols[i] = compiled.find(spellings_[i]).has_value();
  }
  return symbols;
}

void Alphabet::find_distinct() {
  std::vector<Symbol> order(spellings_.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = static_cast<Symbol>(i);
  std::stable_sort(order.begin(), order.end(),
                   [](Symbol a, Symbol b) { return illegibility(a) < illegibility(b); });
  Symbols covered;
  for (const Symbol symbol : order) {
    if (covered[symbol]) continue;
    distinct_.push_back(symbol);
    Symbols alike = on_side(side(symbol));
    for (const Symbols& set : members_) alike &= set[symbol] ? set : ~set;
    covered |= alike;
  }
}

Side Alphabet::side(Symbol symbol) const {
  if (on_side(Side::word)[symbol]) return Side::word;
  return symbol == '\n' ? Side::newline : Side::other;
}

std::vector<Symbol> Alphabet::read(std::string_view spelled) const {
  std::vector<Symbol> symbols;
  while (!spelled.empty()) {
    const std::size_t length = utf_ ? std::max<std::size_t>(utf8_length(spelled), 1) : 1;
    if (length == 1) {
      symbols.push_back(static_cast<Symbol>(spelled[0]));
    } else {
      const auto found = std::find(spellings_.begin(), spellings_.end(), spelled.substr(0, length));
      symbols.push_back(static_cast<Symbol>(found - spellings_.begin()));
    }
    spelled.remove_prefix(length);
  }
  return symbols;
}

std::string Alphabet::ending_with(char byte) const {
  const auto found = std::find_if(spellings_.begin(), spellings_.end(),
                                  [&](const std::string& text) { return text.back() == byte; });
  return found == spellings_.end() ? std::string() : *found;
}

}  // namespace edgeutils::regexcost
