#include "common/document/nginx.h"

#include "common/base/error.h"
#include "common/base/text.h"

namespace edgeutils::document {
namespace {

constexpr const char* kUnclosedBlock = "this block is never closed";
constexpr const char* kUnclosedBlockHint = "close it with '}'";

// "]==]" if `lua` starts with "[==[", for any number of '='; otherwise "".
std::string long_bracket_end(std::string_view lua) {
  if (!lua.starts_with('[')) return {};
  const std::size_t second = lua.find_first_not_of('=', 1);
  if (second == std::string_view::npos || lua[second] != '[') return {};
  return ']' + std::string(second - 1, '=') + ']';
}

}  // namespace

std::optional<NginxDirective> NginxReader::next() {
  NginxDirective directive;
  for (skip_blanks_and_comments(); at_ < text_.size(); skip_blanks_and_comments()) {
    const char mark = text_[at_];
    if (mark != ';' && mark != '{' && mark != '}') {
      directive.words.push_back(read_word());
    } else if (directive.words.empty()) {
      if (mark == '}') close_block();
      if (mark == '{') blocks_.push_back({.start = at_});
      ++at_;
    } else if (mark == '}') {
      fail(at_, "unexpected '}'",
           "end the directive with ';', and quote a pattern that has braces");
    } else {
      ++at_;
      directive.parent = blocks_.empty() ? "" : blocks_.back().text;
      directive.depth = blocks_.size();
      directive.opens_block = mark == '{';
      if (directive.opens_block) open_block(directive.words.front());
      return directive;
    }
  }
  if (!directive.words.empty()) {
    fail(directive.words.front().start, "this directive never ends", "end it with ';'");
  }
  if (!blocks_.empty()) fail(blocks_.back().start, kUnclosedBlock, kUnclosedBlockHint);
  return std::nullopt;
}

void NginxReader::fail(std::size_t offset, const char* cause, const char* hint) const {
  throw Error(locate(file_, text_, offset), cause, hint);
}

void NginxReader::skip_blanks_and_comments() {
  while (at_ < text_.size() && (is_space(text_[at_]) || text_[at_] == '#')) {
    if (text_[at_++] == '#') skip_past("\n");
  }
}

void NginxReader::skip_past(std::string_view mark) {
  const std::size_t found = text_.find(mark, at_);
  at_ = found == std::string_view::npos ? text_.size() : found + mark.size();
}

Word NginxReader::read_word() {
  Word word{.start = at_};
  const char mark = text_[at_];
  const bool quoted = mark == '"' || mark == '\'';
  for (at_ += quoted ? 1 : 0; at_ < text_.size(); ++at_) {
    const char byte = text_[at_];
    const bool opens_block = byte == '{' && !word.text.ends_with('$');
    if (quoted ? byte == mark : is_space(byte) || byte == ';' || opens_block) break;
    if (byte == '\\' && at_ + 1 < text_.size()) {
      read_escape(word);
    } else {
      word.push(byte, at_);
    }
  }
  if (quoted && at_++ == text_.size()) fail(word.start, "this quote is never closed", "close it");
  return word;
}

// nginx keeps the backslash of any other escape, for regular expressions.
void NginxReader::read_escape(Word& word) {
  constexpr std::string_view kWritten = "\"'\\trn";
  constexpr std::string_view kMeant = "\"'\\\t\r\n";
  const std::size_t known = kWritten.find(text_[++at_]);
  if (known != std::string_view::npos) return word.push(kMeant[known], at_);
  word.push('\\', at_ - 1);
  word.push(text_[at_], at_);
}

void NginxReader::open_block(const Word& name) {
  if (name.text.ends_with("_lua_block")) return skip_lua(name.start);
  blocks_.push_back(name);
}

void NginxReader::close_block() {
  if (blocks_.empty()) fail(at_, "this '}' closes no block", "remove it");
  blocks_.pop_back();
}

void NginxReader::skip_lua(std::size_t start) {
  for (std::size_t depth = 1; depth > 0;) {
    if (at_ == text_.size()) fail(start, kUnclosedBlock, kUnclosedBlockHint);
    const std::string_view rest = text_.substr(at_);
    const bool is_comment = rest.starts_with("--");
    const std::string bracket = long_bracket_end(rest.substr(is_comment ? 2 : 0));
    if (is_comment || !bracket.empty()) {
      skip_past(bracket.empty() ? "\n" : bracket);
    } else if (rest[0] == '"' || rest[0] == '\'') {
      read_word();
    } else {
      if (rest[0] == '{') ++depth;
      if (rest[0] == '}') --depth;
      ++at_;
    }
  }
}

}  // namespace edgeutils::document
