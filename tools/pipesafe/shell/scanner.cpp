#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "tools/pipesafe/shell/parser.h"

namespace edgeutils::pipesafe::shell {
namespace {

bool ends_word(char c) {
  switch (c) {
    case ' ':
    case '\t':
    case '\n':
    case ';':
    case '&':
    case '|':
    case '(':
    case ')':
    case '<':
    case '>': return true;
    default: return false;
  }
}

}  // namespace

bool is_name_character(char c) { return is_alnum(c) || c == '_'; }

bool is_assignment(std::string_view written) {
  std::size_t at = 0;
  while (at < written.size() && is_name_character(written[at])) ++at;
  const std::string_view rest = written.substr(at);
  const bool indexed = rest.starts_with('[') && (rest.find("]=") != std::string_view::npos ||
                                                 rest.find("]+=") != std::string_view::npos);
  return at > 0 && (rest.starts_with('=') || rest.starts_with("+=") || indexed);
}

std::vector<std::size_t> trace_origins(std::string_view decoded, std::string_view written,
                                       std::size_t base) {
  std::vector<std::size_t> origins;
  origins.reserve(decoded.size() + 1);
  std::size_t at = 0;
  for (const char c : decoded) {
    // Quotes and escapes take only a few bytes. So if the byte is not among the next few, an escape
    // such as \n produced it.
    const std::size_t ahead = written.substr(at, 8).find(c);
    if (ahead != std::string_view::npos) at += ahead;
    origins.push_back(base + at);
    if (ahead != std::string_view::npos) ++at;
  }
  origins.push_back(base + at);
  return origins;
}

bool Parser::at_word() const { return !at_end() && (!ends_word(peek()) || at("<(") || at(">(")); }

bool Parser::at_keyword(std::string_view keyword) const {
  if (peek() != keyword.front() || !at(keyword)) return false;
  const std::string_view rest = text_.substr(at_ + keyword.size());
  return rest.empty() || ends_word(rest.front()) || rest.starts_with("\\\n");
}

bool Parser::take(std::string_view token) {
  if (!at(token)) return false;
  at_ += token.size();
  return true;
}

bool Parser::take_keyword(std::string_view keyword) { return at_keyword(keyword) && take(keyword); }

void Parser::expect(std::string_view closer, std::size_t opened_at) {
  if (closer == ")" ? take(closer) : take_keyword(closer)) return;
  fail(at_end() ? opened_at : at_, fmt::format("'{}' is missing", closer));
}

void Parser::skip_blanks() {
  while (peek() == ' ' || peek() == '\t' || at("\\\n")) at_ += peek() == '\\' ? 2U : 1U;
  if (peek() != '#') return;
  const std::size_t start = at_;
  at_ = std::min(text_.find('\n', at_), text_.size());
  script_->comments.push_back(span_from(start));
}

void Parser::skip_lines() {
  for (skip_blanks(); take("\n"); skip_blanks()) {
    std::vector<PendingDocument> documents;
    documents.swap(pending_);
    for (const PendingDocument& document : documents) read_here_document(document);
  }
}

void Parser::descend() {
  if (++depth_ > kMaxNesting) fail(at_, fmt::format("nested more than {} deep", kMaxNesting));
}

std::size_t Parser::origin(std::size_t offset) const {
  offset = std::min(offset, text_.size());
  return origins_.empty() ? offset : origins_[offset];
}

void Parser::fail(std::size_t offset, std::string cause) const {
  throw Failure({origin(offset), std::move(cause)});
}

}  // namespace edgeutils::pipesafe::shell
