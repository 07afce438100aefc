#include "common/http/escapes.h"

#include <cstdint>
#include <optional>

#include "common/base/text.h"

namespace edgeutils::http {
namespace {

// The number in an escape such as \x22 at the start of `text`.
std::optional<std::uint32_t> hex_escape(std::string_view text, char letter, std::size_t digits) {
  if (text.size() < 2 + digits || text[0] != '\\' || text[1] != letter) return std::nullopt;
  std::uint32_t value = 0;
  for (const char digit : text.substr(2, digits)) {
    if (hex_value(digit) < 0) return std::nullopt;
    value = value * 16 + static_cast<std::uint32_t>(hex_value(digit));
  }
  return value;
}

// Gives the length of the escape that starts `text`.
std::size_t append_escape(std::string& plain, std::string_view text) {
  constexpr std::string_view kLetters = "\"\\/bfnrtv";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t\v";
  if (const auto byte = hex_escape(text, 'x', 2)) {
    plain += static_cast<char>(*byte);
    return 4;
  }
  if (const auto unit = hex_escape(text, 'u', 4)) {
    const std::uint32_t low = hex_escape(text.substr(6), 'u', 4).value_or(0);
    const bool pair = (*unit & 0xfc00U) == 0xd800U && (low & 0xfc00U) == 0xdc00U;
    append_utf8(plain, pair ? 0x10000U + ((*unit & 0x3ffU) << 10U) + (low & 0x3ffU) : *unit);
    return pair ? 12 : 6;
  }
  const std::size_t known = text.size() > 1 ? kLetters.find(text[1]) : std::string_view::npos;
  plain += known == std::string_view::npos ? '\\' : kMeanings[known];
  return known == std::string_view::npos ? 1 : 2;
}

// CloudFront escapes only these, so any other %XX is the client's own.
bool is_escaped_by_cloudfront(int byte) {
  return byte <= ' ' || byte >= 0x7f ||
         std::string_view(R"(<>"#%{}|\^~[]`')").find(static_cast<char>(byte)) != std::string::npos;
}

void append_without_hex(std::string& plain, std::string_view text, Escapes escapes) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool marked = text[at] == escape_mark(escapes) && at + 2 < text.size() &&
                        hex_value(text[at + 1]) >= 0 && hex_value(text[at + 2]) >= 0;
    const int byte = marked ? 16 * hex_value(text[at + 1]) + hex_value(text[at + 2]) : 0;
    if (marked && (escapes == Escapes::hash || is_escaped_by_cloudfront(byte))) {
      plain += static_cast<char>(byte);
      at += 2;
    } else {
      plain += text[at];
    }
  }
}

// IIS does not mark a real "+". Crawlers write one before their address: "(+http", "; +http".
void append_without_plus(std::string& plain, std::string_view text) {
  char before = '\0';
  for (const char c : text) {
    plain += c == '+' && before != '+' && before != '(' ? ' ' : c;
    before = c;
  }
}

}  // namespace

void append_unescaped(std::string& plain, std::string_view text, Escapes escapes) {
  switch (escapes) {
    case Escapes::none: plain += text; break;
    case Escapes::backslash: append_unescaped(plain, text); break;
    case Escapes::hash:
    case Escapes::percent: append_without_hex(plain, text, escapes); break;
    case Escapes::plus: append_without_plus(plain, text); break;
  }
}

void append_unescaped(std::string& plain, std::string_view text) {
  for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
    plain += text.substr(0, at);
    text.remove_prefix(at + append_escape(plain, text.substr(at)));
  }
  plain += text;
}

}  // namespace edgeutils::http
