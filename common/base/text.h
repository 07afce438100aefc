#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace edgeutils {

// ASCII only: no result here depends on the locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_alpha(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_alnum(char c) { return is_alpha(c) || is_digit(c); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
// 0 to 15, or -1.
constexpr int hex_value(char c) {
  if (is_digit(c)) return c - '0';
  return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
// Splits at runs of white space.
std::vector<std::string_view> split_words(std::string_view text);
// Lines end with LF or CRLF; the last may end with neither.
std::vector<std::string_view> split_lines(std::string_view text);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

constexpr bool is_utf8_continuation(char c) { return (static_cast<unsigned char>(c) >> 6) == 2; }
// Bytes in the valid UTF-8 character that starts `text`, or 0 if there is none.
std::size_t utf8_length(std::string_view text);
bool is_utf8(std::string_view text);
std::size_t count_characters(std::string_view text);
void append_utf8(std::string& text, std::uint32_t code_point);

// Safe to show on a terminal: control characters, direction overrides and bytes that are not
// UTF-8 become escapes such as \n and \x1b.
std::string printable(std::string_view text);
// 'text' for a message: printable, and shortened if it is long.
std::string quote(std::string_view text);
// One word to a POSIX shell, whatever it holds.
std::string shell_quote(std::string_view text);
// "1 rule", "2,000 rules".
std::string plural(std::uint64_t count, std::string_view noun);

// The candidate that `name` is most likely a misspelling of, or "" if none is close.
std::string nearest_name(std::string_view name, const std::vector<std::string>& candidates);
// "did you mean 'x'?" if a candidate is close, and otherwise "use one of: a, b, c".
std::string suggest(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace edgeutils
