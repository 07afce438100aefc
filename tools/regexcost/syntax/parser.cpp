#include "tools/regexcost/syntax/parser.h"

#include <algorithm>
#include <array>

namespace edgeutils::regexcost {
namespace {

constexpr std::uint32_t kLargestCount = 65535;

bool is_setting(std::string_view word) {
  constexpr std::array<std::string_view, 16> kPlain = {
      "UTF",    "UCP",          "NOTEMPTY",    "NOTEMPTY_ATSTART",  "NO_AUTO_POSSESS",
      "NO_JIT", "NO_START_OPT", "CR",          "NO_DOTSTAR_ANCHOR", "LF",
      "CRLF",   "ANY",          "BSR_ANYCRLF", "BSR_UNICODE",       "ANYCRLF",
      "NUL"};
  if (std::find(kPlain.begin(), kPlain.end(), word) != kPlain.end()) return true;
  for (const std::string_view limit :
       {"LIMIT_HEAP=", "LIMIT_MATCH=", "LIMIT_DEPTH=", "LIMIT_RECURSION="}) {
    if (!word.starts_with(limit)) continue;
    word.remove_prefix(limit.size());
    return !word.empty() && std::all_of(word.begin(), word.end(), is_digit);
  }
  return false;
}

}  // namespace

std::variant<Tree, Rejection> parse(const Pattern& pattern) {
  try {
    return Parser(pattern).run();
  } catch (const SyntaxError& error) {
    return Rejection{error.what(), error.offset};
  }
}

Tree Parser::run() {
  settings();
  tree_.groups.push_back(0);
  const NodeId root = choice();
  if (!done()) fail("unmatched closing parenthesis");
  tree_.groups[0] = root;
  resolve_references();
  check_lookbehinds(tree_, !resets_numbers_);
  return std::move(tree_);
}

void Parser::settings() {
  while (sees("(*")) {
    const std::size_t end = text_.find(')', at_);
    if (end == std::string_view::npos) break;
    const std::string_view word = text_.substr(at_ + 2, end - at_ - 2);
    if (!is_setting(word)) break;
    if (word == "UTF") flags_.utf = true;
    at_ = end + 1;
  }
  tree_.settings = text_.substr(0, at_);
  tree_.utf = flags_.utf;
}

NodeId Parser::choice(bool reset_numbers) {
  const std::size_t begin = at_;
  const std::uint32_t first_group = last_group_;
  std::uint32_t highest_group = last_group_;
  std::vector<NodeId> alternatives;
  do {
    if (reset_numbers) last_group_ = first_group;
    alternatives.push_back(sequence());
    highest_group = std::max(highest_group, last_group_);
  } while (take("|"));
  last_group_ = highest_group;
  const NodeId id = add(Kind::choice, begin);
  tree_.nodes[id].children = std::move(alternatives);
  return id;
}

NodeId Parser::sequence() {
  const std::size_t begin = at_;
  std::vector<NodeId> items;
  bool repeatable = false;
  for (skip_ignored(); !done() && (quoting_ || (peek() != '|' && peek() != ')')); skip_ignored()) {
    if (const std::optional<Counts> counts = quantifier_here()) {
      if (!repeatable) fail("quantifier does not follow a repeatable item");
      items.back() = repeat(items.back(), *counts);
      repeatable = false;
    } else {
      const Item next = item();
      items.push_back(next.node);
      repeatable = next.repeatable;
    }
  }
  const NodeId id = add(Kind::sequence, begin);
  tree_.nodes[id].children = std::move(items);
  return id;
}

Parser::Item Parser::item() {
  if (quoting_) return literal();
  const std::size_t begin = at_;
  if (take("^")) return anchor(begin, flags_.multiline ? Anchor::line_start : Anchor::text_start);
  if (take("$")) {
    if (flags_.multiline) return anchor(begin, Anchor::line_end);
    return anchor(begin, flags_.dollar_end_only ? Anchor::text_end : Anchor::final_line_end);
  }
  if (take(".")) return atom_since(begin);
  switch (peek()) {
    case '(': return group();
    case '[': return character_class();
    case '\\': return escape();
    default: return literal();
  }
}

std::optional<Parser::Counts> Parser::quantifier_here() const {
  if (quoting_) return std::nullopt;
  if (peek() == '*') return Counts{0, kUnbounded, at_ + 1};
  if (peek() == '+') return Counts{1, kUnbounded, at_ + 1};
  if (peek() == '?') return Counts{0, 1, at_ + 1};
  if (peek() != '{' || !is_digit(peek(1))) return std::nullopt;
  std::size_t ahead = 1;
  const auto number = [&] {
    std::uint32_t value = 0;
    for (; is_digit(peek(ahead)); ++ahead) {
      value =
          std::min(value * 10 + static_cast<std::uint32_t>(peek(ahead) - '0'), kLargestCount + 1);
    }
    return value;
  };
  const std::uint32_t min = number();
  std::uint32_t max = min;
  if (peek(ahead) == ',') max = is_digit(peek(++ahead)) ? number() : kUnbounded;
  if (peek(ahead) != '}') return std::nullopt;
  if (min > kLargestCount || max == kLargestCount + 1) fail("number too big in {} quantifier");
  if (min > max) fail("numbers out of order in {} quantifier");
  return Counts{min, max, at_ + ahead + 1};
}

NodeId Parser::repeat(NodeId body, const Counts& counts) {
  const std::size_t quantifier = at_;
  at_ = counts.end;
  skip_ignored();
  Greed greed = Greed::plain;
  if (!quoting_ && take("?")) {
    greed = Greed::lazy;
  } else if (!quoting_ && take("+")) {
    greed = Greed::possessive;
  }
  const NodeId id = add(Kind::repeat, tree_[body].span.begin);
  Node& node = tree_.nodes[id];
  if (greed == Greed::plain) node.span.end = counts.end;
  node.children = {body};
  node.min = counts.min;
  node.max = counts.max;
  node.greed = greed;
  node.quantifier = quantifier;
  return id;
}

// Comments, \Q, \E and extended mode's white space may stand even inside a quantifier's suffix.
void Parser::skip_ignored() {
  constexpr std::string_view kSpace = " \t\n\v\f\r\x85";
  while (!done()) {
    if (take("\\E")) {
      quoting_ = false;
      continue;
    }
    if (quoting_) return;
    if (take("\\Q")) {
      quoting_ = true;
    } else if (take("(?#")) {
      skip_past(")");
    } else if (flags_.extended && kSpace.find(peek()) != std::string_view::npos) {
      ++at_;
    } else if (flags_.extended && peek() == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else {
      return;
    }
  }
}

NodeId Parser::add(Kind kind, std::size_t begin, std::uint32_t value) {
  tree_.nodes.push_back({.kind = kind, .span = {begin, at_}, .value = value});
  return static_cast<NodeId>(tree_.nodes.size() - 1);
}

Parser::Item Parser::anchor(std::size_t begin, Anchor which) {
  return {add(Kind::anchor, begin, static_cast<std::uint32_t>(which)), false};
}

char Parser::peek(std::size_t ahead) const {
  return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
}

bool Parser::sees(std::string_view word) const { return text_.substr(at_).starts_with(word); }

bool Parser::take(std::string_view word) {
  if (!sees(word)) return false;
  at_ += word.size();
  return true;
}

void Parser::expect(char wanted) {
  if (!take({&wanted, 1})) fail(std::string("missing ") + wanted);
}

void Parser::fail(const std::string& reason) const { throw SyntaxError(reason, at_); }

}  // namespace edgeutils::regexcost
