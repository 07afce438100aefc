#include "common/document/source_map.h"

#include <algorithm>
#include <charconv>

#include "common/base/text.h"

namespace edgeutils::document {
namespace {

constexpr std::size_t kBlockBytes = 256;

// The piece of source that spells one character of a string.
struct Spelling {
  std::size_t length;
  bool is_space;
};

Spelling escape_spelling(std::string_view source) {
  const char letter = source[1];
  const std::size_t kind = std::string_view("xuU").find(letter);
  if (kind == std::string_view::npos) {
    return {2,
            is_space(letter) || std::string_view("nrtfv").find(letter) != std::string_view::npos};
  }
  const std::string_view digits = source.substr(2, std::size_t{2} << kind);
  std::uint32_t code = 0;
  std::from_chars(digits.begin(), digits.end(), code, 16);
  const bool pair = code >= 0xD800 && code < 0xDC00;
  return {(2 + digits.size()) * (pair ? 2 : 1), code <= ' ' && is_space(static_cast<char>(code))};
}

Spelling next_spelling(std::string_view source, Quoting quoting, char quote) {
  if (quoting == Quoting::escaped && source[0] == '\\' && source.size() > 1) {
    return escape_spelling(source);
  }
  if (quoting == Quoting::doubled && source[0] == quote) return {2, false};
  const auto* end = std::find_if_not(source.begin() + 1, source.end(), is_utf8_continuation);
  return {static_cast<std::size_t>(end - source.begin()), is_space(source[0])};
}

std::size_t opening_length(std::string_view source, Quoting quoting) {
  if (quoting == Quoting::verbatim) return 0;
  const bool triple = source.starts_with(R"(""")") || source.starts_with("'''");
  return triple && quoting != Quoting::doubled ? 3 : 1;
}

std::size_t marked_length(std::string_view source) {
  if (source.starts_with('"') || source.starts_with('\'')) {
    for (std::size_t at = 1; at < source.size(); ++at) {
      if (source[at] == source[0]) return at + 1;
      if (source[at] == '\\' && source[0] == '"') ++at;
    }
  }
  if (source.starts_with('[') || source.starts_with('{')) return 1;
  std::string_view word = source.substr(0, source.find_first_of(" \t,;=]}"));
  if (word.ends_with(':') && !word.ends_with("::")) word.remove_suffix(1);
  return std::max<std::size_t>(1, word.size());
}

}  // namespace

SourceMap::SourceMap(std::string_view text, std::uint32_t first_line)
    : text_(without_bom(text)), first_line_(first_line), line_starts_{0} {
  line_starts_.reserve(1 + std::count(text_.begin(), text_.end(), '\n'));
  for (std::size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\n') line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
  std::size_t characters = 0;
  for (std::size_t at = 0; at <= text_.size(); at += kBlockBytes) {
    characters_before_block_.push_back(characters);
    characters += count_characters(text_.substr(at, kBlockBytes));
  }
}

std::size_t SourceMap::characters_before(std::size_t offset) const {
  const std::size_t within = offset % kBlockBytes;
  return characters_before_block_[offset / kBlockBytes] +
         count_characters(text_.substr(offset - within, within));
}

Excerpt SourceMap::excerpt(Position position) const {
  constexpr std::size_t kNearby = 200;
  const std::string_view whole = line(position.line);
  if (whole.empty()) return {};
  const auto start = static_cast<std::size_t>(whole.data() - text_.data());
  const std::size_t at = std::min(offset_of(position) - start, whole.size());
  const std::size_t first = at - std::min(at, kNearby);
  const std::string_view shown = whole.substr(first, at - first + kNearby);
  return {std::string(shown), at - first, marked_length(shown.substr(at - first))};
}

std::string_view SourceMap::line(std::uint32_t number) const {
  if (number < first_line_ || number - first_line_ >= line_starts_.size()) return {};
  const std::size_t index = number - first_line_;
  const std::size_t end =
      index + 1 < line_starts_.size() ? line_starts_[index + 1] - 1 : text_.size();
  std::string_view text = text_.substr(line_starts_[index], end - line_starts_[index]);
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

std::size_t SourceMap::offset_of(Position position) const {
  if (position.line < first_line_ || position.line - first_line_ >= line_starts_.size()) {
    return text_.size();
  }
  const std::size_t wanted = characters_before(line_starts_[position.line - first_line_]) +
                             std::max(position.column, 1U) - 1;
  const auto& blocks = characters_before_block_;
  const auto block = std::upper_bound(blocks.begin(), blocks.end(), wanted) - 1;
  std::size_t at = static_cast<std::size_t>(block - blocks.begin()) * kBlockBytes;
  for (std::size_t passed = *block; at < text_.size(); ++at) {
    if (!is_utf8_continuation(text_[at]) && passed++ == wanted) break;
  }
  at = std::max<std::size_t>(at, line_starts_[position.line - first_line_]);
  return at;
}

Position SourceMap::position_of(std::size_t offset) const {
  const auto start = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - 1;
  return {first_line_ + static_cast<std::uint32_t>(start - line_starts_.begin()),
          1 + static_cast<std::uint32_t>(characters_before(offset) - characters_before(*start))};
}

// Every syntax may add, drop or fold white space, but none changes the other characters or their
// order. So the nth of them in the string is the nth in the source.
std::vector<std::size_t> SourceMap::offsets_in(const Value& string, std::size_t end) const {
  const std::string_view text = string.text();
  end = std::min(end, text.size());
  std::size_t at = offset_of(string.position());
  std::vector<std::size_t> offsets(end + 1, at);
  if (at >= text_.size() || !string.is_string()) return offsets;
  const char quote = text_[at];
  at += opening_length(text_.substr(at), string.quoting());

  const auto visible = [](char c) { return !is_space(c) && !is_utf8_continuation(c); };
  const auto visible_end =
      static_cast<std::size_t>(text.rend() - std::find_if(text.rbegin(), text.rend(), visible));
  for (std::size_t i = 0; i <= end; ++i) {
    Spelling next{0, true};
    while (i < visible_end && next.is_space && at + next.length < text_.size()) {
      at += next.length;
      next = next_spelling(text_.substr(at), string.quoting(), quote);
    }
    offsets[i] = std::min(at, text_.size());
    if (i < visible_end && visible(text[i])) at += next.length;
  }
  return offsets;
}

Position SourceMap::position_in(const Value& string, std::size_t offset) const {
  if (!string.is_string() || offset_of(string.position()) >= text_.size()) return string.position();
  return position_of(offsets_in(string, offset).back());
}

}  // namespace edgeutils::document
