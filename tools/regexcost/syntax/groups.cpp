// Everything that starts with '('.

#include <algorithm>
#include <array>

#include "tools/regexcost/syntax/parser.h"

namespace edgeutils::regexcost {
namespace {

constexpr int kDeepestNesting = 250;

struct Opening {
  std::string_view text;
  Kind kind;
  bool negated = false;
};

constexpr std::array<Opening, 25> kOpenings = {{
    {"?:", Kind::group},
    {"?>", Kind::group},
    {"?=", Kind::lookahead},
    {"?*", Kind::lookahead},
    {"?!", Kind::lookahead, true},
    {"?<=", Kind::lookbehind},
    {"?<*", Kind::lookbehind},
    {"?<!", Kind::lookbehind, true},
    {"*atomic:", Kind::group},
    {"*sr:", Kind::group},
    {"*asr:", Kind::group},
    {"*script_run:", Kind::group},
    {"*atomic_script_run:", Kind::group},
    {"*pla:", Kind::lookahead},
    {"*positive_lookahead:", Kind::lookahead},
    {"*napla:", Kind::lookahead},
    {"*non_atomic_positive_lookahead:", Kind::lookahead},
    {"*nla:", Kind::lookahead, true},
    {"*negative_lookahead:", Kind::lookahead, true},
    {"*plb:", Kind::lookbehind},
    {"*positive_lookbehind:", Kind::lookbehind},
    {"*naplb:", Kind::lookbehind},
    {"*non_atomic_positive_lookbehind:", Kind::lookbehind},
    {"*nlb:", Kind::lookbehind, true},
    {"*negative_lookbehind:", Kind::lookbehind, true},
}};

bool* inline_flag(Flags& flags, char letter) {
  switch (letter) {
    case 'i': return &flags.caseless;
    case 'm': return &flags.multiline;
    case 'n': return &flags.no_auto_capture;
    case 's': return &flags.dot_all;
    case 'x': return &flags.extended;
    case 'J': return &flags.duplicate_names;
    case 'U': return &flags.ungreedy;
    default: return nullptr;
  }
}

}  // namespace

Parser::Item Parser::group() {
  const std::size_t begin = at_++;
  for (const Opening& opening : kOpenings) {
    if (take(opening.text)) return body(opening.kind, begin, opening.negated);
  }
  if (take("?")) return question_group(begin);
  if (peek(1) != ')' && take("*")) return star_group(begin);
  return flags_.no_auto_capture ? body(Kind::group, begin) : capture(begin);
}

Parser::Item Parser::question_group(std::size_t begin) {
  if (take("|")) {
    resets_numbers_ = true;
    return body(Kind::group, begin, false, true);
  }
  if (take("<") || take("P<")) return capture(begin, name_until('>'));
  if (take("'")) return capture(begin, name_until('\''));
  if (take("P=")) return refer(Kind::backreference, begin, 0, name_until(')'));
  if (take("P>") || take("&")) return refer(Kind::call, begin, 0, name_until(')'));
  if (take("R)")) return refer(Kind::call, begin, 0);
  if (take("C")) return callout(begin);
  if (peek() == '(') return condition(begin);
  if (const std::optional<std::uint32_t> number = group_number()) {
    expect(')');
    return refer(Kind::call, begin, *number);
  }
  return option_group(begin);
}

Parser::Item Parser::star_group(std::size_t begin) {
  const std::size_t start = at_;
  while (is_alpha(peek())) ++at_;
  return verb(begin, text_.substr(start, at_ - start));
}

Parser::Item Parser::verb(std::size_t begin, std::string_view word) {
  constexpr std::array<std::string_view, 9> kVerbs = {"",       "MARK",  "ACCEPT", "F",   "FAIL",
                                                      "COMMIT", "PRUNE", "SKIP",   "THEN"};
  if (std::find(kVerbs.begin(), kVerbs.end(), word) == kVerbs.end()) fail("unknown (*VERB)");
  const std::size_t after_word = at_;
  if (!sees(":") && !sees(")")) fail("malformed (*VERB)");
  skip_past(")");
  const std::size_t argument = std::max(at_ - after_word, std::size_t{2}) - 2;
  if (argument == 0 && (word.empty() || word == "MARK")) fail("(*MARK) must have an argument");
  if (argument > 255) fail("the name in a (*VERB) is too long");
  Verb which = word.starts_with('F') ? Verb::fail : Verb::other;
  if (word == "ACCEPT") which = Verb::accept;
  return {add(Kind::verb, begin, static_cast<std::uint32_t>(which)), which == Verb::accept};
}

Parser::Item Parser::option_group(std::size_t begin) {
  const Flags outer = flags_;
  bool may_unset = !take("^");
  if (!may_unset) {
    flags_.caseless = flags_.multiline = flags_.no_auto_capture = flags_.dot_all = false;
    flags_.extended = flags_.extended_more = false;
  }
  bool value = true;
  while (peek() != ')' && peek() != ':') {
    if (may_unset && take("-")) {
      may_unset = value = false;
      continue;
    }
    bool* flag = inline_flag(flags_, peek());
    if (flag == nullptr) fail("unrecognized character after (? or (?-");
    *flag = value;
    ++at_;
    if (flag == &flags_.extended) flags_.extended_more = take("x") && value;
  }
  if (take(")")) return {add(Kind::verb, begin), false};
  ++at_;
  const Item scoped = body(Kind::group, begin);
  flags_ = outer;
  return scoped;
}

Parser::Item Parser::capture(std::size_t begin, std::string_view name) {
  const std::uint32_t number = ++last_group_;
  const bool first_of_its_number = number == tree_.groups.size();
  if (first_of_its_number) tree_.groups.push_back(0);
  if (!name.empty()) name_group(name, number);
  const Item captured = body(Kind::group, begin);
  tree_.nodes[captured.node].value = number;
  if (first_of_its_number) tree_.groups[number] = captured.node;
  return captured;
}

Parser::Item Parser::body(Kind kind, std::size_t begin, bool negated, bool reset_numbers) {
  if (++depth_ > kDeepestNesting) fail("parentheses are too deeply nested");
  const Flags outer = flags_;
  const int apparent = kind == Kind::lookahead || kind == Kind::lookbehind ? 1 : 0;
  lookarounds_ += apparent;
  const NodeId inside = choice(reset_numbers);
  lookarounds_ -= apparent;
  --depth_;
  flags_ = outer;
  expect(')');
  const NodeId id = add(kind, begin);
  tree_.nodes[id].children = {inside};
  tree_.nodes[id].negated = negated;
  return {id, true};
}

Parser::Item Parser::callout(std::size_t begin) {
  if (!done() && std::string_view("`'\"^%#${").find(peek()) != std::string_view::npos) {
    const std::string closing(1, peek() == '{' ? '}' : peek());
    ++at_;
    do {
      skip_past(closing);
    } while (take(closing));  // A doubled delimiter stands for itself.
  } else {
    for (int number = 0; is_digit(peek()); ++at_) {
      number = number * 10 + (peek() - '0');
      if (number > 255) fail("number after (?C is greater than 255");
    }
  }
  expect(')');
  return {add(Kind::verb, begin), false};
}

Parser::Item Parser::condition(std::size_t begin) {
  const bool defines = take("(DEFINE)");
  if (++depth_ > kDeepestNesting) fail("parentheses are too deeply nested");
  const NodeId test = defines ? 0 : condition_test();
  --depth_;
  const Item whole = body(defines ? Kind::define : Kind::condition, begin);
  std::vector<NodeId>& children = tree_.nodes[whole.node].children;
  if (tree_[children[0]].children.size() > (defines ? 1U : 2U)) fail("too many branches");
  if (!defines) children.insert(children.begin(), test);
  return whole;
}

NodeId Parser::condition_test() {
  const std::size_t begin = at_;
  if (sees("(?") || sees("(*")) {
    skip_ignored();
    if (take("(?C")) callout(begin);
    skip_ignored();
    const bool atomic = !sees("(?*") && !sees("(?<*") && !sees("(*na") && !sees("(*non");
    if (atomic && !quoting_ && peek() == '(') {
      const NodeId test = group().node;
      if (tree_[test].kind == Kind::lookahead || tree_[test].kind == Kind::lookbehind) return test;
    }
    fail("assertion expected after (?(");
  }
  ++at_;
  if (take("VERSION>=") || take("VERSION=")) {
    if (!is_digit(peek())) fail("malformed (?(VERSION condition");
    skip_some("0123456789", 3);
    if (is_digit(peek(1)) && take(".")) skip_some("0123456789", 2);
    expect(')');
  } else if (take("<") || take("'")) {
    refer(Kind::backreference, begin, 0, name_until(text_[at_ - 1] == '<' ? '>' : '\''));
    expect(')');
  } else if (take("R&")) {
    refer(Kind::call, begin, 0, name_until(')'));
  } else if (!take("R)")) {
    const bool recursion = is_digit(peek(1)) && take("R");
    refer_until(recursion ? Kind::call : Kind::backreference, begin, ')');
  }
  return add(Kind::verb, begin);
}

}  // namespace edgeutils::regexcost
