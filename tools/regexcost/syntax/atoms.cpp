// Literals, classes and escapes. The parser finds where each ends; PCRE2 judges what is inside.

#include <algorithm>

#include "common/base/text.h"
#include "tools/regexcost/syntax/parser.h"

namespace edgeutils::regexcost {

Parser::Item Parser::literal() {
  const std::size_t begin = at_;
  const char first = peek();
  at_ +=
      flags_.utf ? std::max<std::size_t>(utf8_length(std::string_view(text_).substr(at_)), 1) : 1;
  const std::string character(text_.substr(begin, at_ - begin));
  if (static_cast<unsigned char>(first) >= 0x80) return atom(begin, "\\Q" + character);
  return atom(begin, "\\Q" + character, first);
}

Parser::Item Parser::atom_since(std::size_t begin) {
  return atom(begin, std::string(text_.substr(begin, at_ - begin)));
}

Parser::Item Parser::atom(std::size_t begin, const std::string& text, std::optional<char> literal) {
  const Flags flags{.caseless = flags_.caseless,
                    .dot_all = flags_.dot_all,
                    .extended_more = flags_.extended_more,
                    .utf = flags_.utf};
  const auto [entry, is_new] = atom_ids_.try_emplace(
      to_string(flags) + '/' + text, static_cast<std::uint32_t>(tree_.atoms.size()));
  if (is_new) {
    Pattern alone{tree_.settings + text, flags};
    if (!literal) {
      const Pcre compiled(alone);
      if (const auto& rejection = compiled.rejection()) fail(rejection->reason);
    }
    tree_.atoms.push_back({std::move(alone), literal});
  }
  return {add(Kind::atom, begin, entry->second), true};
}

Parser::Item Parser::character_class() {
  const std::size_t begin = at_;
  if (take("[[:<:]]") || take("[[:>:]]")) return {anchor(begin, Anchor::word_boundary).node, true};
  if (skip_posix_class()) fail("POSIX named classes are supported only within a class");
  skip_class_opening();
  while (!take("]")) {
    if (done()) fail("missing terminating ] for character class");
    if (take("\\Q")) {
      skip_past("\\E");
    } else if (take("\\c") || take("\\") || !skip_posix_class()) {
      at_ = std::min(at_ + 1, text_.size());
    }
  }
  return atom_since(begin);
}

// A ']' that comes first, after any '^', is a member.
void Parser::skip_class_opening() {
  ++at_;
  bool negated = false;
  for (;;) {
    if (take("\\E") || take("\\Q\\E")) continue;
    if (flags_.extended_more && (take(" ") || take("\t"))) continue;
    if (negated || !take("^")) break;
    negated = true;
  }
  take("]");
}

bool Parser::skip_posix_class() {
  const char mark = peek(1);
  if (peek() != '[' || (mark != ':' && mark != '.' && mark != '=')) return false;
  for (std::size_t i = at_ + 2; i + 1 < text_.size(); ++i) {
    const char here = text_[i];
    const char next = text_[i + 1];
    if (here == '\\' && (next == ']' || next == '\\')) {
      ++i;
    } else if ((here == '[' && next == mark) || here == ']') {
      break;
    } else if (here == mark && next == ']') {
      at_ = i + 2;
      return true;
    }
  }
  return false;
}

Parser::Item Parser::escape() {
  const std::size_t begin = at_++;
  if (done()) fail("\\ at end of pattern");
  const char letter = peek();
  if (is_digit(letter)) return digit_escape(begin);
  if (!is_alpha(letter)) {
    const Item escaped = literal();
    tree_.nodes[escaped.node].span.begin = begin;
    return escaped;
  }
  ++at_;
  switch (letter) {
    case 'A':
    case 'G': return anchor(begin, Anchor::text_start);
    case 'Z': return anchor(begin, Anchor::final_line_end);
    case 'z': return anchor(begin, Anchor::text_end);
    case 'b': return anchor(begin, Anchor::word_boundary);
    case 'B': return anchor(begin, Anchor::not_word_boundary);
    case 'g': return g_escape(begin);
    case 'k': return k_escape(begin);
    case 'K':
      if (lookarounds_ > 0) fail("\\K is not allowed in lookarounds");
      return {add(Kind::verb, begin), false};
    default: skip_escape_argument(letter); return atom_since(begin);
  }
}

// A backreference if it is below 10, starts with 8 or 9, or names an earlier group; else octal.
Parser::Item Parser::digit_escape(std::size_t begin) {
  constexpr std::uint64_t kOverflow = 214748364;  // PCRE2 reads no longer number as a reference.
  const char first = peek();
  std::uint64_t number = 0;
  for (; is_digit(peek()); ++at_) {
    number = std::min(number * 10 + static_cast<std::uint64_t>(peek() - '0'), kOverflow);
  }
  if (first != '0' && number < kOverflow &&
      (number < 10 || first >= '8' || number <= last_group_)) {
    return refer(Kind::backreference, begin, static_cast<std::uint32_t>(number));
  }
  at_ = begin + 1;
  if (first >= '8') return literal();
  skip_some("01234567", 3);
  return atom_since(begin);
}

void Parser::skip_escape_argument(char letter) {
  const bool takes_braces = std::string_view("xopP").find(letter) != std::string_view::npos ||
                            (letter == 'N' && !quantifier_here());
  if (takes_braces && peek() == '{') {
    skip_past("}");
  } else if (letter == 'x') {
    skip_some("0123456789abcdefABCDEF", 2);
  } else if ((letter == 'c' || letter == 'p' || letter == 'P') && !done()) {
    ++at_;
  }
}

void Parser::skip_some(std::string_view characters, std::size_t most) {
  at_ = std::min({text_.find_first_not_of(characters, at_), at_ + most, text_.size()});
}

void Parser::skip_past(std::string_view closing) {
  const std::size_t found = text_.find(closing, at_);
  if (found == std::string_view::npos) fail("missing " + std::string(closing));
  at_ = found + closing.size();
}

}  // namespace edgeutils::regexcost
