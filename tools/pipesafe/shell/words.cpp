#include <fmt/core.h>

#include <algorithm>

#include "tools/pipesafe/shell/parser.h"

namespace edgeutils::pipesafe::shell {
namespace {

bool is_among(char c, std::string_view characters) {
  return characters.find(c) != std::string_view::npos;
}

}  // namespace

Word Parser::require_word(std::string_view what) {
  skip_blanks();
  if (!at_word()) fail(at_, fmt::format("{} is missing", what));
  return read_word();
}

Word Parser::read_word() {
  Word word;
  const std::size_t start = at_;
  while (!at_end()) {
    const char last = at_ > start ? text_[at_ - 1] : ' ';
    if (peek() == '(' && last == '=' && is_assignment(text_.substr(start, at_ - start))) {
      read_array(word);
    } else if (peek() == '(' && is_among(last, "?*+@!") && peek(1) != ')') {
      read_bracketed(word, '(', ')');  // An extended glob.
    } else if (!at_word()) {
      break;
    } else if (peek() == '<' || peek() == '>') {
      read_substitution(word, peek() == '<' ? Substitution::Kind::process_input
                                            : Substitution::Kind::process_output);
    } else if (!read_quoted_or_expansion(word)) {
      word.text += text_[at_++];
    }
  }
  word.span = span_from(start);
  return word;
}

bool Parser::read_quoted_or_expansion(Word& word) {
  switch (peek()) {
    case '\\':
      if (take("\\\n")) return true;
      word.quoted = true;
      if (++at_ < text_.size()) word.text += text_[at_++];
      return true;
    case '\'': read_single_quoted(word, false); return true;
    case '"': {
      const std::size_t start = at_++;
      word.quoted = true;
      read_expanding_text(word, text_.size(), '"');
      if (!take("\"")) fail(start, "this \" is never closed");
      return true;
    }
    case '$': read_dollar(word, false); return true;
    case '`': read_backquoted(word, false); return true;
    default: return false;
  }
}

void Parser::read_single_quoted(Word& word, bool with_escapes) {
  const std::size_t start = at_++;
  word.quoted = true;
  while (!take("'")) {
    if (at_end()) fail(start, "this ' is never closed");
    if (with_escapes && take("\\n")) {
      word.text += '\n';
      continue;
    }
    if (with_escapes && (at("\\'") || at("\\\\"))) ++at_;
    word.text += text_[at_++];
  }
}

// The inside of double quotes, or with no closer, of a here-document.
void Parser::read_expanding_text(Word& word, std::size_t end, char closer) {
  while (at_ < end && (closer == '\0' || peek() != closer)) {
    if (peek() == '$') {
      read_dollar(word, true);
    } else if (peek() == '`') {
      read_backquoted(word, closer != '\0');
    } else if (!take("\\\n")) {
      const bool escapes = is_among(peek(1), "$`\\") || (closer != '\0' && peek(1) == closer);
      if (peek() == '\\' && escapes) ++at_;
      word.text += text_[at_++];
    }
  }
}

void Parser::read_dollar(Word& word, bool in_quotes) {
  const char next = peek(1);
  if (next == '(' && !at_arithmetic(at_ + 1)) {
    read_substitution(word, Substitution::Kind::command);
    return;
  }
  ++at_;
  if (!in_quotes && next == '"') return;
  if (!in_quotes && next == '\'') {
    read_single_quoted(word, true);
    return;
  }
  word.text += '$';
  if (next == '(') {
    read_bracketed(word, '(', ')');
  } else if (next == '[' && !in_quotes) {
    read_bracketed(word, '[', ']');  // bash's old arithmetic.
  } else if (next == '{') {
    read_bracketed(word, in_quotes ? '"' : '{', '}');
  } else if (is_name_character(next) || is_among(next, "@*#?-$!")) {
    word.text += text_[at_++];
  } else {
    return;
  }
  word.expands = true;
}

// From an opening bracket to its match. Braces do not nest, and the others do; an opener of '"'
// stands for a brace inside double quotes, where a lone ' is an ordinary character.
void Parser::read_bracketed(Word& word, char opener, char closer) {
  descend();
  const std::size_t start = at_++;
  const std::size_t length = word.text.size();
  for (int open = 1; open > 0;) {
    if (at_end()) fail(start, fmt::format("'{}' is missing", closer));
    const bool lone_quote = opener == '"' && peek() == '\'' && peek(1) != '"' &&
                            at_ + 1 < text_.size() &&
                            text_.find_first_of("'\n\"", at_ + 1) != text_.find('\'', at_ + 1);
    if (!lone_quote && read_quoted_or_expansion(word)) continue;
    if (peek() == closer) --open;
    if (peek() == opener && (opener == '(' || opener == '[')) ++open;
    ++at_;
  }
  word.text.resize(length);
  word.text += text_.substr(start, at_ - start);
  --depth_;
}

// "((" also starts two subshells; it is arithmetic only if the two close together.
bool Parser::at_arithmetic(std::size_t start) const {
  constexpr std::size_t kLongest = 4096;
  const std::string_view rest = text_.substr(start, kLongest);
  if (!rest.starts_with("((")) return false;
  int open = 0;
  for (std::size_t i = 1; i < rest.size(); ++i) {
    if (rest[i] == '(') ++open;
    if (rest[i] == ')' && --open == 0) return rest.substr(i).starts_with("))");
  }
  return false;
}

void Parser::read_substitution(Word& word, Substitution::Kind kind) {
  const std::size_t start = at_;
  at_ += 2;
  // The outer command's here-documents start only after the substitution has closed.
  std::vector<PendingDocument> outer;
  outer.swap(pending_);
  word.substitutions.push_back({kind, parse_list_until(")", start)});
  pending_.insert(pending_.begin(), outer.begin(), outer.end());
  word.text += text_.substr(start, at_ - start);
  word.expands = true;
}

void Parser::read_backquoted(Word& word, bool in_quotes) {
  const std::size_t start = at_++;
  std::string inner;
  std::vector<std::size_t> origins;
  while (peek() != '`') {
    if (at_end()) fail(start, "this ` is never closed");
    if (peek() == '\\' && (is_among(peek(1), "$`\\") || (in_quotes && peek(1) == '"'))) ++at_;
    origins.push_back(origin(at_));
    inner += text_[at_++];
  }
  origins.push_back(origin(at_++));
  Substitution substitution;
  Parser(inner, *script_, std::move(origins), depth_ + 1).parse_all(substitution.body);
  word.substitutions.push_back(std::move(substitution));
  word.text += text_.substr(start, at_ - start);
  word.expands = true;
}

void Parser::read_array(Word& word) {
  descend();
  const std::size_t start = at_++;
  for (skip_lines(); at_word(); skip_lines()) {
    Word item = read_word();
    for (Substitution& inner : item.substitutions) word.substitutions.push_back(std::move(inner));
  }
  expect(")", start);
  word.text += text_.substr(start, at_ - start);
  --depth_;
}

void Parser::read_here_document(const PendingDocument& pending) {
  const std::size_t start = at_;
  std::size_t end = start;
  std::size_t after = text_.size();
  while (end < text_.size()) {
    const std::size_t line_end = std::min(text_.find('\n', end), text_.size());
    std::string_view line = text_.substr(end, line_end - end);
    while (pending.strips_tabs && line.starts_with('\t')) line.remove_prefix(1);
    const std::size_t next = std::min(line_end + 1, text_.size());
    if (line == pending.delimiter) {
      after = next;
      break;
    }
    end = next;
  }

  Word body;
  body.span = {origin(start), origin(end)};
  if (pending.literal) {
    body.text = text_.substr(start, end - start);
  } else {
    const std::string_view whole = text_;
    text_ = whole.substr(0, end);
    read_expanding_text(body, end, '\0');
    text_ = whole;
  }
  script_->here_documents[pending.index] = std::move(body);
  at_ = after;
}

}  // namespace edgeutils::pipesafe::shell
