#include "common/expr/pattern.h"

#include <re2/re2.h>

#include "common/base/text.h"
#include "common/expr/rust_regex.h"

namespace edgeutils::expr {

namespace {

std::unique_ptr<RE2> compiled_by_re2(std::string_view source, bool unicode) {
  RE2::Options options(RE2::Quiet);
  if (!unicode) options.set_encoding(RE2::Options::EncodingLatin1);
  return std::make_unique<RE2>(re2::StringPiece(source.data(), source.size()), options);
}

}  // namespace

Regex::Regex(std::string_view source) {
  const bool unicode = source.starts_with("(?u)");
  engine_ = compiled_by_re2(source.substr(unicode ? 4 : 0), unicode);
  if (engine_->ok()) return;
  const RustRegex rust = read_rust_regex(source);
  if (rust.fault.empty()) engine_ = compiled_by_re2(rust.for_re2, rust.unicode);
}

const std::string& Regex::re2_source() const { return engine_->pattern(); }

bool Regex::is_unicode() const {
  return engine_->options().encoding() == RE2::Options::EncodingUTF8;
}

Regex::~Regex() = default;

const std::string& Regex::fault() const { return engine_->error(); }

bool Regex::matches(std::string_view text) const {
  return engine_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

std::vector<std::string_view> Regex::groups(std::string_view text) const {
  std::vector<re2::StringPiece> pieces(engine_->NumberOfCapturingGroups() + 1);
  std::vector<std::string_view> found;
  if (engine_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, pieces.data(),
                     static_cast<int>(pieces.size()))) {
    for (const re2::StringPiece& piece : pieces) found.emplace_back(piece.data(), piece.size());
  }
  return found;
}

Wildcard::Wildcard(std::string_view source, bool case_sensitive)
    : pieces_(1), case_sensitive_(case_sensitive) {
  for (std::size_t at = 0; at < source.size(); ++at) {
    if (source[at] == '*') {
      if (source.substr(at).starts_with("**")) fault_ = "two stars in a row";
      pieces_.emplace_back();
    } else if (source[at] != '\\') {
      pieces_.back() += source[at];
    } else if (source.substr(at + 1).starts_with('*') || source.substr(at + 1).starts_with('\\')) {
      pieces_.back() += source[++at];
    } else {
      fault_ = "a backslash must come before a star or another backslash";
    }
  }
}

bool Wildcard::matches(std::string_view text, std::vector<std::string_view>* stars) const {
  const std::string& head = pieces_.front();
  const std::string& tail = pieces_.back();
  if (pieces_.size() == 1) return same(text, head);
  if (text.size() < head.size() + tail.size() || !same(text.substr(0, head.size()), head) ||
      !same(text.substr(text.size() - tail.size()), tail)) {
    return false;
  }
  text = text.substr(head.size(), text.size() - head.size() - tail.size());
  for (std::size_t i = 1; i + 1 < pieces_.size(); ++i) {
    const std::size_t at = find(text, pieces_[i]);
    if (at == std::string_view::npos) return false;
    if (stars != nullptr) stars->push_back(text.substr(0, at));
    text.remove_prefix(at + pieces_[i].size());
  }
  if (stars != nullptr) stars->push_back(text);
  return true;
}

bool Wildcard::same(std::string_view text, std::string_view piece) const {
  return case_sensitive_ ? text == piece : equal_ignoring_case(text, piece);
}

std::size_t Wildcard::find(std::string_view text, std::string_view piece) const {
  if (case_sensitive_ || piece.empty()) return text.find(piece);
  const char first = to_lower(piece.front());
  for (std::size_t at = 0; at + piece.size() <= text.size(); ++at) {
    if (to_lower(text[at]) == first && same(text.substr(at, piece.size()), piece)) return at;
  }
  return std::string_view::npos;
}

}  // namespace edgeutils::expr
