#include "tools/rulecheck/schema/pattern_syntax.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <utility>

#include "common/base/text.h"

namespace edgeutils::rulecheck {
namespace {

constexpr std::string_view kEcmaSpace =
    R"(\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF})";
constexpr std::string_view kNotEcmaSpace =
    R"(\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E})"
    R"(\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF})";

// RE2 knows general categories by their short names only, and scripts without "Script=".
std::string_view short_property_name(std::string_view name) {
  name.remove_prefix(name.find('=') + 1);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kNames = {
      {{"Letter", "L"},
       {"Lowercase_Letter", "Ll"},
       {"Uppercase_Letter", "Lu"},
       {"Titlecase_Letter", "Lt"},
       {"Other_Letter", "Lo"},
       {"Mark", "M"},
       {"Number", "N"},
       {"Decimal_Number", "Nd"},
       {"digit", "Nd"},
       {"Punctuation", "P"},
       {"Symbol", "S"},
       {"Separator", "Z"},
       {"Control", "Cc"}}};
  for (const auto& [full, brief] : kNames) {
    if (name == full) return brief;
  }
  return name;
}

class PatternTranslator {
 public:
  explicit PatternTranslator(std::string_view source) : rest_(source) {}

  std::string translate() {
    std::string out;
    while (!rest_.empty()) {
      if (take("\\")) {
        out += escape();
      } else {
        out += in_class_ ? class_member() : atom();
      }
    }
    return out;
  }

 private:
  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::string take_bytes(std::size_t count) {
    std::string taken(rest_.substr(0, count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string atom() {
    if (take(".")) return R"([^\n\r\x{2028}\x{2029}])";
    if (take("[^]")) return R"([\x00-\x{10FFFF}])";
    if (take("[]")) return R"([^\x00-\x{10FFFF}])";
    if (!rest_.starts_with("(?<=") && !rest_.starts_with("(?<!") && take("(?<")) return "(?P<";
    in_class_ = rest_.starts_with('[');
    return take_bytes(1);
  }

  std::string class_member() {
    if (take("[")) return "\\[";
    if (rest_.starts_with("-\\") && is_class_letter(rest_.substr(2))) return "\\" + take_bytes(1);
    in_class_ = !rest_.starts_with(']');
    return take_bytes(1);
  }

  std::string escape() {
    if (take("u{")) return "\\x{";
    if (take("u")) return utf16_escape();
    if (take("s")) return set(kEcmaSpace) + dash_after_class();
    if (take("S")) return set(kNotEcmaSpace) + dash_after_class();
    if (is_class_letter(rest_)) {
      const std::string letter = take_bytes(1);
      return "\\" + letter + dash_after_class();
    }
    if (take("v")) return "\\x0B";
    if (in_class_ && take("b")) return "\\x08";
    if (rest_.size() > 1 && is_alpha(rest_[1]) && take("c")) {
      return fmt::format("\\x{:02X}", take_bytes(1)[0] % 32);
    }
    if ((rest_.starts_with("p{") || rest_.starts_with("P{")) &&
        rest_.find('}') != std::string_view::npos) {
      const std::string opening = take_bytes(2);
      return fmt::format("\\{}{}", opening, short_property_name(take_bytes(rest_.find('}'))));
    }
    return "\\" + take_bytes(1);
  }

  static bool is_class_letter(std::string_view text) {
    return text.substr(0, 1).find_first_of("dDsSwW") == 0;
  }

  // A dash beside \w or its kin makes no range.
  std::string dash_after_class() { return in_class_ && take("-") ? "\\-" : ""; }

  [[nodiscard]] std::string set(std::string_view members) const {
    return in_class_ ? std::string(members) : fmt::format("[{}]", members);
  }

  bool take_code_unit(std::uint32_t& unit) {
    const std::string_view digits = rest_.substr(0, 4);
    return std::from_chars(digits.begin(), digits.end(), unit, 16).ptr - digits.begin() == 4 &&
           take(digits);
  }

  std::string utf16_escape() {
    std::uint32_t code = 0;
    if (!take_code_unit(code)) return "\\u";
    std::uint32_t low = 0;
    const bool pair = code >= 0xD800 && code < 0xDC00 && to_lower(rest_.substr(0, 3)) == "\\ud";
    if (pair && take("\\u") && take_code_unit(low)) {
      code = 0x10000 + ((code - 0xD800) << 10U) + (low & 0x3FFU);
    }
    return fmt::format("\\x{{{:X}}}", code);
  }

  std::string_view rest_;
  bool in_class_ = false;
};

}  // namespace

std::string respell_pattern(std::string_view source) {
  return PatternTranslator(source).translate();
}

}  // namespace edgeutils::rulecheck
