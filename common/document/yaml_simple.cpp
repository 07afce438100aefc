#include "common/document/yaml_simple.h"

#include <array>

#include "common/document/yaml_scalar.h"

namespace edgeutils::document {
namespace {

struct NotSimple {};

void require_simple(bool holds) {
  if (!holds) throw NotSimple();
}

class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view members) {
    for (const char c : members) has_.at(static_cast<unsigned char>(c)) = true;
  }
  constexpr bool operator()(char c) const { return has_[static_cast<unsigned char>(c)]; }

 private:
  std::array<bool, 256> has_{};
};

constexpr ByteSet kIndicator("-?:,[]{}#&*!|>'\"%@`\t\r\n");
constexpr ByteSet kMayEndPlain(" :\t\r\n");
constexpr ByteSet kMayEndPlainInFlow(" :\t\r\n,[]{}");

// Control characters, and the characters that YAML 1.1 took for line breaks.
bool has_special_character(std::string_view text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if ((c >= ' ' && c <= '~') || c == '\n' || c == '\t') continue;
    const std::string_view rest = text.substr(at);
    if (static_cast<signed char>(c) >= 0 && !rest.starts_with("\r\n")) return true;
    if (c == '\xC2' && static_cast<unsigned char>(rest[1]) < 0xA0) return true;
    for (const char* special : {"\u2028", "\u2029", "\uFEFF", "\uFFFE", "\uFFFF"}) {
      if (rest.starts_with(special)) return true;
    }
  }
  return false;
}

class SimpleYamlParser {
 public:
  explicit SimpleYamlParser(Scanner in) : in_(in) {}

  std::vector<Value> documents() {
    std::vector<Value> all;
    for (skip_to_content(); !in_.at_end();) {
      if (indent_ == kOutside) {
        in_.advance(3);
        finish_line();
      }
      require_simple(indent_ != kOutside);
      all.push_back(block(indent_, 1));
      require_simple(indent_ == kOutside && all.back().is_container());
    }
    return all;
  }

 private:
  static constexpr int kOutside = -1;  // The indentation of `---`, and of the end.

  [[nodiscard]] bool is_blank_at(std::size_t offset) const {
    return offset >= in_.rest().size() || is_space(in_.rest()[offset]);
  }
  [[nodiscard]] bool at_sign(char sign) const { return in_.peek() == sign && is_blank_at(1); }
  int skip_spaces() {
    return static_cast<int>(in_.take_while([](char c) { return c == ' '; }).size());
  }

  // Steps over a comment and the line break, if nothing else is left of the line.
  bool take_end_of_line(bool after_space) {
    if (after_space && in_.peek() == '#') in_.take_while([](char c) { return c != '\n'; });
    return in_.at_end() || in_.take_line_end();
  }

  void skip_to_content() {
    for (indent_ = skip_spaces(); !in_.at_end() && take_end_of_line(true);) indent_ = skip_spaces();
    require_simple(indent_ > 0 || !in_.rest().starts_with("..."));
    if (in_.at_end() || (indent_ == 0 && in_.rest().starts_with("---") && is_blank_at(3)))
      indent_ = kOutside;
  }

  void finish_line() {
    require_simple(take_end_of_line(skip_spaces() > 0));
    skip_to_content();
  }

  // These read up to the first character of the next line that has content.
  Value block(int indent, std::size_t depth) {
    if (at_sign('-')) return sequence(indent, depth);
    Value first = inline_value(depth, false);
    if (at_sign(':')) return mapping(std::move(first), indent, depth);
    finish_line();
    return first;
  }

  Value sequence(int indent, std::size_t depth) {
    const Position start = open(depth);
    const std::size_t first = items_.size();
    while (indent_ == indent && at_sign('-')) {
      in_.advance();
      indent_ = indent + 1 + skip_spaces();
      if (in_.peek() == '|') {
        items_.push_back(literal_block(indent));
        continue;
      }
      if (take_end_of_line(true)) skip_to_content();
      require_simple(indent_ > indent);
      items_.push_back(block(indent_, depth + 1));
    }
    require_simple(indent_ <= indent);
    return close_array(first, start);
  }

  Value mapping(Value key, int indent, std::size_t depth) {
    const Position start = key.position();
    in_.count_values(1, start);
    in_.check_depth(depth, start);
    const std::size_t first = members_.size();
    while (true) {
      take_colon_after(key);
      Value value = block_value(key.position(), indent, depth + 1);
      members_.push_back({std::move(key), std::move(value)});
      if (indent_ < indent) return close_object(first, start);
      require_simple(indent_ == indent);
      key = inline_value(depth + 1, false);
    }
  }

  Value block_value(Position key, int indent, std::size_t depth) {
    if (take_end_of_line(true)) {
      skip_to_content();
      if (indent_ > indent || (indent_ == indent && at_sign('-'))) return block(indent_, depth);
      return counted({}, key);
    }
    if (in_.peek() == '|') return literal_block(indent);
    Value value = inline_value(depth, false);
    finish_line();
    return value;
  }

  Value literal_block(int outer) {
    in_.advance();
    const bool strips = in_.take('-');
    require_simple(take_end_of_line(skip_spaces() > 0));
    const Position start = in_.position();
    const std::size_t indent = in_.rest().find_first_not_of(' ');
    require_simple(indent < in_.rest().size() && static_cast<int>(indent) > outer &&
                   !is_blank_at(indent));
    std::string text;
    while (!in_.at_end()) {
      const std::string_view line = in_.rest().substr(0, in_.rest().find_first_of("\r\n"));
      const std::size_t spaces = std::min(line.find_first_not_of(' '), line.size());
      if (spaces < indent && spaces < line.size()) break;
      require_simple(!trim(line).empty() || (spaces == line.size() && spaces <= indent));
      text.append(line.substr(std::min(indent, line.size()))) += '\n';
      in_.advance(line.size());
      require_simple(in_.take_line_end());
    }
    text.resize(text.find_last_not_of('\n') + (strips ? 1 : 2));
    skip_to_content();
    return counted(Value::string(text, Quoting::verbatim), start);
  }

  void take_colon_after(Value& key) {
    constexpr std::uint32_t kLongestKey = 1000;
    require_simple(at_sign(':') && !key.is_container() && key.text() != "<<" &&
                   in_.position().column - key.position().column < kLongestKey);
    if (!key.is_string()) key = yaml_key(key);
    in_.advance();
    skip_spaces();
  }

  Value inline_value(std::size_t depth, bool in_flow) {
    const char first = in_.peek();
    if (first == '[' || first == '{') return flow(depth);
    const Position start = in_.position();
    if (first == '"' || first == '\'') return counted(quoted(first), start);
    const bool is_signed =
        first == '-' && in_.rest().size() > 1 && !kMayEndPlainInFlow(in_.rest()[1]);
    require_simple(!in_.at_end() && (!kIndicator(first) || is_signed));
    return counted(resolve_yaml_scalar(plain(in_flow ? kMayEndPlainInFlow : kMayEndPlain)), start);
  }

  std::string_view plain(const ByteSet& may_end) {
    const std::string_view text = in_.rest();
    std::size_t length = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] == ' ') {
        if (at + 1 < text.size() && text[at + 1] == '#') break;
        continue;
      }
      if (may_end(text[at]) && (text[at] != ':' || at + 1 == text.size() ||
                                (may_end(text[at + 1]) && text[at + 1] != ':')))
        break;
      length = at + 1;
    }
    in_.advance(length);
    return text.substr(0, length);
  }

  Value quoted(char quote) {
    in_.advance();
    const char escape = quote == '"' ? '\\' : quote;
    std::string text;
    while (true) {
      text += in_.take_while(
          [&](char c) { return c != quote && c != escape && c != '\n' && c != '\t'; });
      const std::string_view pair = in_.rest().substr(0, 2);
      if (pair.size() < 2 || pair[0] != escape || (quote == '\'' && pair[1] != quote)) break;
      require_simple(pair[1] == quote || pair[1] == '\\' || pair[1] == 'n');
      text += pair[1] == 'n' ? '\n' : pair[1];
      in_.advance(2);
    }
    require_simple(in_.take(quote));
    return Value::string(text, quote == '"' ? Quoting::escaped : Quoting::doubled);
  }

  Value flow(std::size_t depth) {
    const bool is_mapping = in_.peek() == '{';
    const Position start = open(depth);
    const std::size_t first = is_mapping ? members_.size() : items_.size();
    in_.advance();
    skip_spaces();
    for (bool more = true; !in_.take(is_mapping ? '}' : ']'); skip_spaces()) {
      require_simple(more);
      Value value = inline_value(depth + 1, true);
      if (is_mapping) {
        take_colon_after(value);
        members_.push_back({std::move(value), inline_value(depth + 1, true)});
      } else {
        items_.push_back(std::move(value));
      }
      skip_spaces();
      more = in_.take(',');
    }
    return is_mapping ? close_object(first, start) : close_array(first, start);
  }

  Value counted(Value value, Position start) {
    in_.count_values(1, start);
    value.set_position(start);
    return value;
  }

  Position open(std::size_t depth) {
    const Position start = in_.position();
    in_.count_values(1, start);
    in_.check_depth(depth, start);
    return start;
  }

  Value close_array(std::size_t first, Position start) {
    Value array = Value::array(std::span(items_).subspan(first));
    items_.resize(first);
    array.set_position(start);
    return array;
  }

  Value close_object(std::size_t first, Position start) {
    Value object = in_.make_object(std::span(members_).subspan(first));
    members_.resize(first);
    object.set_position(start);
    return object;
  }

  Scanner in_;
  int indent_ = 0;  // Of the content at the cursor.
  // The children of the collections now open, so that each is allocated once, at its size.
  std::vector<Value> items_;
  std::vector<Member> members_;
};

}  // namespace

std::optional<std::vector<Value>> parse_simple_yaml(Scanner in) {
  if (has_special_character(in.rest())) return std::nullopt;
  try {
    return SimpleYamlParser(in).documents();
  } catch (const NotSimple&) {
    return std::nullopt;
  }
}

}  // namespace edgeutils::document
