#include "common/base/error.h"

#include <algorithm>
#include <system_error>

#include "common/base/text.h"

namespace edgeutils {
namespace {

constexpr std::size_t kContext = 60;  // Bytes shown on each side of a mark.

std::string error_message(const Location& where, const std::string& cause) {
  const std::string place = to_string(where);
  return place + (place.empty() ? "error: " : ": error: ") + cause;
}

std::size_t line_start(std::string_view text, std::size_t offset) {
  return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;  // npos + 1 is 0.
}

std::size_t character_start(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() && is_utf8_continuation(text[offset])) --offset;
  return offset;
}

std::string shown_on_one_line(std::string_view text) {
  return printable(replace_all(text, "\t", " "));
}

}  // namespace

std::string to_string(const Location& where) {
  std::string text = where.file;
  if (where.line == 0) return text;
  text += ':' + std::to_string(where.line);
  if (where.column != 0) text += ':' + std::to_string(where.column);
  return text;
}

Excerpt excerpt_at(std::string_view text, std::size_t offset, std::size_t length) {
  constexpr std::size_t kNearby = 4 * kContext;  // More than render() shows.
  offset = std::min(offset, text.size());
  const std::size_t first = offset - std::min(offset, kNearby);
  text = text.substr(first, offset - first + kNearby);
  offset -= first;
  const std::size_t start = line_start(text, offset);
  std::string_view line = text.substr(start, text.find('\n', offset) - start);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return {std::string(line), offset - start, length};
}

Location locate(std::string file, std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  const auto newlines = static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
  const std::size_t column = count_characters(before.substr(line_start(text, before.size())));
  return {std::move(file), newlines + 1, column + 1};
}

std::string render(const Excerpt& excerpt) {
  const std::string_view line = excerpt.line;
  const std::size_t offset = std::min(excerpt.offset, line.size());
  const std::size_t first = character_start(line, offset > kContext ? offset - kContext : 0);
  const std::size_t marked_end =
      character_start(line, std::min(line.size(), offset + std::min(excerpt.length, 2 * kContext)));
  const std::size_t stop = std::max(offset, marked_end);
  const std::size_t last =
      std::max(stop, character_start(line, std::min(line.size(), stop + kContext)));

  const std::string before =
      (first > 0 ? "..." : "") + shown_on_one_line(line.substr(first, offset - first));
  const std::string marked = shown_on_one_line(line.substr(offset, stop - offset));
  const std::string after =
      shown_on_one_line(line.substr(stop, last - stop)) + (last < line.size() ? "..." : "");
  return "  " + before + marked + after + "\n  " + std::string(count_characters(before), ' ') +
         std::string(std::max<std::size_t>(1, count_characters(marked)), '^') + '\n';
}

Error::Error(Location where, std::string cause, std::string hint, Excerpt excerpt)
    : std::runtime_error(error_message(where, cause)),
      where_(std::move(where)),
      cause_(std::move(cause)),
      hint_(std::move(hint)),
      excerpt_(std::move(excerpt)) {}

std::string errno_text(int code) { return std::generic_category().message(code); }

}  // namespace edgeutils
