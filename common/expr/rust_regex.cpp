#include "common/expr/rust_regex.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <set>
#include <stdexcept>
#include <utility>

#include "common/base/text.h"

namespace edgeutils::expr {
namespace {

constexpr std::size_t kDeepestRustNesting = 250;
constexpr std::uint64_t kLargestRe2Count = 1000;  // For the product of nested counts, too.
constexpr std::uint64_t kUnbounded = UINT64_MAX;
constexpr std::size_t kLongestRespelling = 1U << 20U;

class RustRefusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Part of a pattern in RE2's syntax. A literal parenthesis is always written as an escape.
struct Respelled {
  std::string text;
  std::uint64_t count = 1;  // The largest product of nested counts in it.
};

std::string without_captures(const std::string& text) {
  return replace_all(replace_all(text, "(", "(?:"), "(?:?", "(?");
}

// A count past RE2's limit becomes several runs, one after another.
Respelled counted(const Respelled& atom, std::uint64_t least, std::uint64_t most,
                  std::string_view laziness) {
  const std::uint64_t per_run = kLargestRe2Count / atom.count;
  const std::uint64_t largest = std::max<std::uint64_t>(1, most == kUnbounded ? least : most);
  std::string text;
  for (std::uint64_t left = largest; left > per_run; left -= per_run) {
    const std::uint64_t needed = std::min(least, per_run);
    text += fmt::format("{}{{{},{}}}{}", without_captures(atom.text), needed, per_run, laziness);
    if (text.size() > kLongestRespelling) throw RustRefusal("it is too large once compiled");
    least -= needed;
    if (most != kUnbounded) most -= per_run;
  }
  text += fmt::format("{}{{{},{}}}{}", atom.text, least,
                      most == kUnbounded ? "" : std::to_string(most), laziness);
  return {text, atom.count * std::min(largest, per_run)};
}

class RustRegexReader {
 public:
  explicit RustRegexReader(std::string_view source) : rest_(source) {}

  RustRegex read() {
    result_.for_re2 = alternatives(0).text;
    if (!rest_.empty()) throw RustRefusal("a ')' closes no group");
    return result_;
  }

 private:
  struct Flags {
    bool extended = false;
    bool unicode = false;
  };
  // One character, or a class of them such as \w, or outside a class an assertion such as \b.
  struct Item {
    std::string text;
    std::optional<std::uint32_t> character;
  };

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  [[nodiscard]] bool starts_with_one_of(std::string_view signs) const {
    return !rest_.empty() && signs.find(rest_[0]) != std::string_view::npos;
  }

  std::string_view take_bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_through(char closer) {
    if (rest_.find(closer) == std::string_view::npos)
      throw RustRefusal(fmt::format("a '{}' is missing", closer));
    const std::string_view inside = take_bytes(rest_.find(closer));
    take_bytes(1);
    return inside;
  }

  void skip_layout() {
    while (flags_.extended && !rest_.empty() && (is_space(rest_[0]) || rest_[0] == '#'))
      take_bytes(rest_[0] == '#' ? rest_.find('\n') : 1);
  }

  void note_difference(std::string difference) {
    if (result_.difference.empty()) result_.difference = std::move(difference);
  }

  static void check_nesting(std::size_t depth) {
    if (depth > kDeepestRustNesting) throw RustRefusal("it nests more than 250 deep");
  }

  Respelled alternatives(std::size_t depth) {
    check_nesting(depth);
    Respelled all;
    for (skip_layout(); !rest_.empty() && rest_[0] != ')'; skip_layout()) {
      if (take("|")) {
        all.text += '|';
      } else if (const std::optional<Respelled> first = atom(depth, all.text)) {
        const Respelled repeated = with_repetitions(*first, depth);
        all.text += repeated.text;
        all.count = std::max(all.count, repeated.count);
      }
    }
    return all;
  }

  // Gives nothing for flags that stand alone, and adds those to `before`.
  std::optional<Respelled> atom(std::size_t depth, std::string& before) {
    if (rest_[0] == '{') throw RustRefusal("a '{' follows nothing that it could count");
    if (starts_with_one_of("*+?"))
      throw RustRefusal(fmt::format("a '{}' follows nothing that it could repeat", rest_[0]));
    if (take("(")) return group(depth, before);
    if (take("[")) return Respelled{character_class(depth)};
    if (starts_with_one_of(".^$")) return Respelled{std::string(take_bytes(1))};
    const Item one = item(false);
    const bool several_bytes = one.character > 0x7F && !one.text.starts_with('\\');
    return Respelled{several_bytes ? "(?:" + one.text + ')' : one.text};
  }

  Respelled with_repetitions(Respelled part, std::size_t depth) {
    bool repeated = false;
    for (skip_layout(); starts_with_one_of("*+?{"); skip_layout()) {
      check_nesting(++depth);
      if (std::exchange(repeated, true)) part.text = "(?:" + part.text + ')';
      if (take("{")) {
        part = with_count(part);
      } else {
        part.text += take_bytes(1);
        if (take("?")) part.text += '?';
      }
    }
    return part;
  }

  Respelled with_count(const Respelled& part) {
    const auto number = [](std::string_view digits) {
      digits = trim(digits);
      std::uint32_t value = 0;
      const auto [stop, status] = std::from_chars(digits.begin(), digits.end(), value);
      if (status == std::errc{} && stop == digits.end()) return std::uint64_t{value};
      throw RustRefusal("a '{' starts no count");
    };
    if (rest_.find('}') == std::string_view::npos) throw RustRefusal("a '{' starts no count");
    const std::string_view inside = take_through('}');
    const std::size_t comma = inside.find(',');
    const std::uint64_t least = number(inside.substr(0, comma));
    std::uint64_t most = least;
    if (comma != std::string_view::npos) {
      const std::string_view upper = inside.substr(comma + 1);
      most = (flags_.extended ? trim(upper) : upper).empty() ? kUnbounded : number(upper);
    }
    if (most < least) throw RustRefusal("a count runs backwards");
    if (!flags_.extended && std::any_of(inside.begin(), inside.end(), is_space))
      note_difference(fmt::format("{{{}}} is a count, despite its space", inside));
    return counted(part, least, most, take("?") ? "?" : "");
  }

  std::optional<Respelled> group(std::size_t depth, std::string& before) {
    const Flags outer = flags_;
    std::string opening = "(";
    skip_layout();
    if (take("?=") || take("?!") || take("?<=") || take("?<!"))
      throw RustRefusal("it has no lookaround");
    if (take("?P<") || take("?<")) {
      check_group_name(take_through('>'));
    } else if (take("?")) {
      if (rest_.starts_with(')')) throw RustRefusal("'(?)' names no flag");
      const std::string kept = read_flags();
      if (take(")")) {
        if (!kept.empty()) before += "(?" + kept + ')';
        return std::nullopt;
      }
      take(":");
      opening = "(?" + kept + ':';
    }
    const Respelled inside = alternatives(depth + 1);
    if (!take(")")) throw RustRefusal("a '(' is never closed");
    flags_ = outer;
    return Respelled{opening + inside.text + ')', inside.count};
  }

  void check_group_name(std::string_view name) {
    const auto allowed = [](char c) {
      return is_alnum(c) || std::string_view("_.[]").find(c) != std::string_view::npos;
    };
    if (name.empty() || (!is_alpha(name[0]) && name[0] != '_') ||
        !std::all_of(name.begin(), name.end(), allowed) || !group_names_.insert(name).second) {
      throw RustRefusal(fmt::format("{} cannot name this group", quote(name)));
    }
  }

  // Gives the flags that RE2 has too.
  std::string read_flags() {
    const std::string_view letters = take_bytes(rest_.find_first_of(":)"));
    std::string kept;
    for (std::size_t at = 0; at < letters.size(); ++at) {
      const char letter = letters[at];
      if (std::string_view("imsUuxR-").find(letter) == std::string_view::npos ||
          letters.find(letter) != at || letters.ends_with('-')) {
        throw RustRefusal(fmt::format("{} is no list of flags", quote(letters)));
      }
      const bool on = at < letters.find('-');
      if (letter == 'x') flags_.extended = on;
      if (letter == 'u') flags_.unicode = on;
      if (letter != 'x' && letter != 'u' && letter != 'R') kept += letter;
    }
    result_.unicode |= flags_.unicode;
    if (kept.ends_with('-')) kept.pop_back();
    return kept;
  }

  std::string character_class(std::size_t depth) {
    check_nesting(depth);
    skip_layout();
    std::string text = take("^") ? "[^" : "[";
    skip_layout();
    if (take("]")) text += "\\]";
    for (; text.size() < 3 && take("-"); skip_layout()) text += "\\-";
    for (skip_layout(); !take("]"); skip_layout()) {
      if (rest_.empty()) throw RustRefusal("a '[' is never closed; inside a class, write \\[");
      if (const std::size_t length = posix_class_length(); length > 0) {
        text += take_bytes(length);
      } else if (take("[")) {
        note_difference("a '[' inside a class starts another class");
        text += character_class(depth + 1);
      } else if (rest_.starts_with("&&") || rest_.starts_with("--") || rest_.starts_with("~~")) {
        note_difference(fmt::format("'{}' inside a class is an operator", rest_.substr(0, 2)));
        text += take_bytes(2);
      } else {
        text += class_range();
      }
    }
    return text + ']';
  }

  [[nodiscard]] std::size_t posix_class_length() const {
    constexpr std::string_view kNames =
        " alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit ";
    const std::size_t end = rest_.substr(0, 12).find(":]", 2);
    if (!rest_.starts_with("[:") || end == std::string_view::npos) return 0;
    const std::size_t start = rest_[2] == '^' ? 3 : 2;
    const std::string name = fmt::format(" {} ", rest_.substr(start, end - start));
    return kNames.find(name) != std::string_view::npos ? end + 2 : 0;
  }

  std::string class_range() {
    const Item first = item(true);
    skip_layout();
    if (rest_.size() < 2 || rest_[1] == ']' || rest_[1] == '-' || !take("-")) return first.text;
    skip_layout();
    const Item last = item(true);
    if (!first.character || !last.character)
      throw RustRefusal("a '-' beside a class such as \\w makes no range; put it last");
    if (first.character > last.character) throw RustRefusal("a range runs backwards");
    return first.text + '-' + last.text;
  }

  Item item(bool in_class) {
    if (rest_.empty()) throw RustRefusal("a '[' is never closed");
    if (take("\\")) return escape(in_class);
    const std::string_view bytes = take_bytes(std::max<std::size_t>(1, utf8_length(rest_)));
    std::uint32_t code = static_cast<unsigned char>(bytes[0]);
    if (bytes.size() > 1) code &= 0xFFU >> (bytes.size() + 1);
    for (const char byte : bytes.substr(1)) code = code << 6U | (byte & 0x3FU);
    return character(code, in_class);
  }

  [[nodiscard]] Item character(std::uint32_t code, bool in_class) const {
    if (code > 0x7F && in_class && !flags_.unicode)
      throw RustRefusal("a class holds only bytes, unless the pattern starts with (?u)");
    if (code <= 0x7F && !is_alnum(static_cast<char>(code)))
      return {fmt::format("\\x{:02X}", code), code};
    Item literal{.character = code};
    append_utf8(literal.text, code);
    return literal;
  }

  Item escape(bool in_class) {
    if (rest_.empty()) throw RustRefusal("it ends with a backslash");
    const char letter = take_bytes(1)[0];
    const auto among = [&](std::string_view letters) {
      return letters.find(letter) < letters.size();
    };
    if (among("dDsSwW")) return {{'\\', letter}};
    if (among("xuU")) return hexadecimal_escape(letter, in_class);
    if (among("afnrtv"))
      return character("\a\f\n\r\t\v"[std::string_view("afnrtv").find(letter)], in_class);
    if (among("pP")) {
      if (!flags_.unicode) throw RustRefusal("\\p needs (?u) at the start of the pattern");
      const std::string_view name = take("{") ? take_through('}') : take_bytes(1);
      return {fmt::format("\\{}{{{}}}", letter, name.substr(name.find('=') + 1))};
    }
    if (among("AzbB<>") && !in_class) return assertion(letter);
    if (is_digit(letter)) throw RustRefusal("it has no backreferences and no octal escapes");
    if (is_alpha(letter) || among("<>") || static_cast<signed char>(letter) < 0)
      throw RustRefusal(fmt::format("\\{} is no escape{}", letter, in_class ? " in a class" : ""));
    return character(static_cast<unsigned char>(letter), in_class);
  }

  Item assertion(char letter) {
    if (letter == '<' || letter == '>')
      note_difference(
          fmt::format("\\{} is the edge of a word; for the sign, drop the backslash", letter));
    for (const char* edge : {"{start}", "{end}", "{start-half}", "{end-half}"}) {
      if (letter != 'b' || !take(edge)) continue;
      note_difference(fmt::format("\\b{} is one edge of a word", edge));
      return {fmt::format("(?:\\b{})", edge)};
    }
    return {{'\\', letter}};
  }

  Item hexadecimal_escape(char letter, bool in_class) {
    const std::size_t length = std::size_t{2} << std::string_view("xuU").find(letter);
    const bool braced = take("{");
    const std::string_view digits = braced ? take_through('}') : take_bytes(length);
    std::uint32_t code = 0;
    const auto [stop, status] = std::from_chars(digits.begin(), digits.end(), code, 16);
    if (status != std::errc{} || stop != digits.end() || (!braced && digits.size() != length) ||
        code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
      throw RustRefusal(fmt::format("\\{} is not followed by a character's number", letter));
    }
    if (letter == 'x' && !braced) return {fmt::format("\\x{:02X}", code), code};
    if (letter == 'x' && code > 0x7F && !flags_.unicode)
      note_difference(fmt::format("\\x{{{}}} is a character in UTF-8, not one byte", digits));
    return character(code, in_class);
  }

  std::string_view rest_;
  Flags flags_;
  std::set<std::string_view> group_names_;
  RustRegex result_;
};

}  // namespace

RustRegex read_rust_regex(std::string_view source) {
  try {
    return RustRegexReader(source).read();
  } catch (const RustRefusal& refusal) {
    return {.fault = refusal.what()};
  }
}

}  // namespace edgeutils::expr
