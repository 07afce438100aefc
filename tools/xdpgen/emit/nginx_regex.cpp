#include "tools/xdpgen/emit/nginx_regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fmt/core.h>
#include <pcre2.h>

#include <array>
#include <bitset>
#include <map>
#include <memory>

#include "common/base/text.h"
#include "tools/xdpgen/emit/pipeline.h"

namespace edgeutils::xdpgen::emit {
namespace {

using ByteSet = std::bitset<256>;

// In characters that mean nothing to nginx's parser, and the same inside a class and outside.
std::string pcre_byte(unsigned char byte) {
  const auto c = static_cast<char>(byte);
  if (is_alnum(c) || std::string_view(" /_=,:@%&").find(c) != std::string::npos) return {c};
  if (std::string_view(".-+*?()[]|^").find(c) != std::string::npos) return {'\\', c};
  return fmt::format("\\x{:02x}", byte);
}

std::string pcre_ranges(const ByteSet& bytes) {
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); ++first) {
    if (!bytes[first]) continue;
    std::size_t last = first;
    while (last + 1 < bytes.size() && bytes[last + 1]) ++last;
    // PCRE would read "[:a:]" as a misplaced POSIX class.
    text += first == ':' && bytes.count() > 1 ? "\\:" : pcre_byte(first);
    if (last > first) text += (last > first + 1 ? "-" : "") + pcre_byte(last);
    first = last;
  }
  return text;
}

std::string pcre_class(const ByteSet& bytes) {
  if (bytes.all()) return ".";
  if (bytes.none()) return "[^\\s\\S]";
  if (bytes.count() == 1) return pcre_ranges(bytes);
  return bytes.count() > 128 ? "[^" + pcre_ranges(~bytes) + ']' : '[' + pcre_ranges(bytes) + ']';
}

// The two engines agree on groups, repeats and alternatives, but differ in many small ways on what
// a class or an escape matches. So RE2 is asked for the bytes of each, and PCRE gets those.
class RegexTranslator {
 public:
  RegexTranslator(std::string_view source, CaseChange change) : rest_(source), change_(change) {}

  std::string translate() {
    std::string pattern = change_ == CaseChange::none ? "(?s)" : "(?si)";
    while (!rest_.empty()) pattern += next_piece();
    return pattern;
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string next_piece() {
    if (rest_[0] == '(') return group_start();
    if (rest_[0] == ')') any_case_.pop_back();
    if (std::string_view(")|*+?").find(rest_[0]) != std::string::npos) return std::string(take(1));
    if (const std::size_t size = counted_repeat_size()) return std::string(take(size));
    if (rest_.starts_with("\\Q")) return quoted_text();
    // To the evaluator no field holds a line break, so $ is the end under any flag.
    for (const auto& [anchor, same] : {std::pair("^", "^"),
                                       {"$", "\\z"},
                                       {"\\A", "^"},
                                       {"\\z", "\\z"},
                                       {"\\b", "\\b"},
                                       {"\\B", "\\B"}}) {
      if (!rest_.starts_with(anchor)) continue;
      take(std::string_view(anchor).size());
      const bool repeated = rest_.find_first_of("*+?{") == 0;
      return repeated ? fmt::format("(?:{})", same) : same;
    }
    if (rest_[0] == '.') return std::string(take(1));
    return one_byte(std::string(take(rest_[0] == '[' ? class_size() : character_size(rest_))));
  }

  // No group captures, since a named one would define a variable in nginx.
  std::string group_start() {
    const bool before = any_case_.back();
    any_case_.push_back(before);
    if (!rest_.starts_with("(?") || rest_.starts_with("(?P<") || rest_.starts_with("(?<")) {
      take(rest_.starts_with("(?") ? rest_.find('>') + 1 : 1);
      return "(?:";
    }
    const std::string_view flags = take(rest_.find_first_of(":)") + 1);
    if (flags.ends_with(')')) any_case_.pop_back();
    if (const std::size_t at = flags.rfind('i'); at != std::string::npos) {
      any_case_.back() = at < flags.find('-');
    }
    std::string_view changed = any_case_.back() ? "i" : "-i";
    if (any_case_.back() == before || change_ != CaseChange::none) changed = "";
    return changed.empty() && flags.ends_with(')') ? ""
                                                   : fmt::format("(?{}{}", changed, flags.back());
  }

  std::string quoted_text() {
    take(2);
    std::string pattern;
    for (const char c : take(rest_.find("\\E"))) {
      pattern += one_byte(fmt::format("\\x{:02x}", static_cast<unsigned char>(c)));
    }
    take(2);
    return pattern;
  }

  // Of {2}, {2,} or {2,5}; 0 for anything else, which RE2 takes as text.
  [[nodiscard]] std::size_t counted_repeat_size() const {
    static const expr::Regex repeat("^\\{(?:0|[1-9][0-9]{0,7})(?:,(?:0|[1-9][0-9]{0,7})?)?\\}");
    return rest_[0] == '{' && repeat.matches(rest_) ? rest_.find('}') + 1 : 0;
  }

  static std::size_t character_size(std::string_view text) {
    if (text[0] != '\\') return 1;
    if (text[1] == 'x' || text[1] == 'p' || text[1] == 'P') {
      if (text[2] == '{') return text.find('}') + 1;
      return text[1] == 'x' ? 4 : 3;
    }
    if (!is_digit(text[1])) return 2;
    return std::min({text.find_first_not_of("01234567", 1), text.size(), std::size_t{4}});
  }

  // A class ends at the first ] that makes it whole.
  [[nodiscard]] std::size_t class_size() const {
    for (std::size_t at = rest_.starts_with("[^") ? 3 : 2; at < rest_.size(); ++at) {
      if (rest_[at] != ']') continue;
      const std::size_t open = rest_.rfind("[:", at);
      const bool ends_named_class = rest_[at - 1] == ':' && open != std::string::npos && open > 0 &&
                                    rest_.find(']', open) == at && open + 2 < at;
      if (!ends_named_class && expr::Regex(rest_.substr(0, at + 1)).fault().empty()) return at + 1;
    }
    return rest_.size();
  }

  const std::string& one_byte(const std::string& atom) {
    const std::string source = (any_case_.back() ? "(?i:" : "(?:") + atom + ')';
    std::string& pattern = known_[source];
    if (!pattern.empty()) return pattern;
    const expr::Regex regex(source);
    if (!regex.fault().empty()) throw Inexpressible("read " + quote(atom) + " as RE2 does");
    ByteSet bytes;
    for (std::size_t byte = 0; byte < bytes.size(); ++byte) {
      auto c = static_cast<char>(byte);
      if (change_ != CaseChange::none) c = change_ == CaseChange::lower ? to_lower(c) : to_upper(c);
      bytes[byte] = regex.matches({&c, 1});
    }
    // Wherever a letter matches in both cases, PCRE has the flag (?i) too.
    const bool letter = atom.size() == 1 && is_alpha(atom[0]) && bytes.any();
    return pattern = letter ? atom : pcre_class(bytes);
  }

  std::string_view rest_;
  CaseChange change_;
  std::vector<bool> any_case_{false};  // The flag i, for each open group.
  std::map<std::string, std::string> known_;
};

void require_valid_in_pcre(const std::string& pattern) {
  int code = 0;
  PCRE2_SIZE offset = 0;
  const std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> compiled(
      pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(), 0, &code, &offset,
                    nullptr),
      pcre2_code_free);
  if (compiled) return;
  std::array<PCRE2_UCHAR, 128> reason{};
  pcre2_get_error_message(code, reason.data(), reason.size());
  throw Inexpressible(
      fmt::format("compile its regex: {}", reinterpret_cast<const char*>(reason.data())));
}

}  // namespace

std::string pcre_literal(std::string_view bytes) {
  std::string pattern;
  for (const char c : bytes) pattern += pcre_byte(c);
  return pattern;
}

std::string pcre_from_pieces(const std::vector<std::string>& pieces) {
  if (pieces.size() == 1) return '^' + pcre_literal(pieces.front()) + "\\z";
  std::string pattern;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    if (pieces[at].empty()) continue;
    const std::string literal = pcre_literal(pieces[at]);
    const bool last = at + 1 == pieces.size();
    if (pattern.empty() && (at == 0 || last || (pieces.size() == 3 && pieces.back().empty()))) {
      pattern = (at == 0 ? "^" : "") + literal + (last ? "\\z" : "");
      continue;
    }
    if (pattern.empty()) pattern = "^";
    // Atomic groups keep it linear.
    pattern += last ? "(?s:.*)" + literal + "\\z" : "(?>(?s:.*?)" + literal + ')';
  }
  return pattern.empty() ? "^" : pattern;
}

std::string pcre_from_regex(const expr::Regex& regex, CaseChange change) {
  if (regex.is_unicode()) throw Inexpressible("run a regex with (?u) as RE2 does");
  std::string pattern = RegexTranslator(regex.re2_source(), change).translate();
  require_valid_in_pcre(pattern);
  return pattern;
}

}  // namespace edgeutils::xdpgen::emit
