#include "common/document/hcl.h"

#include <fmt/core.h>

#include <map>

#include "common/document/scanner.h"

namespace edgeutils::document {
namespace {

constexpr std::string_view kComputedSource = "$computed";
constexpr std::string_view kComputedObjects = "$objects";

Value placed_at(Value value, Position position) {
  value.set_position(position);
  return value;
}

bool is_hcl_name_character(char c) {
  return is_alnum(c) || c == '_' || c == '-' || static_cast<signed char>(c) < 0;
}

class HclParser {
 public:
  HclParser(std::string_view text, const ParseOptions& options)
      : in_(text, options, kMaxYamlOrTomlBytes) {}

  // The attributes and blocks up to the closing brace, or at depth 0 up to the end.
  Value body(std::size_t depth) {
    in_.check_depth(depth, in_.position());
    Value members = Value::object();
    std::map<std::string, std::size_t> index_of;
    for (skip_space(true); depth == 0 ? !in_.at_end() : !in_.take('}'); skip_space(true)) {
      Value key = name();
      skip_space(false);
      const bool is_attribute = in_.take('=');
      Value value = is_attribute ? expression(depth + 1, false) : block(key.position(), depth + 1);
      const auto [entry, is_new] = index_of.try_emplace(std::string(key.text()), members.size());
      if (is_new) members.append({key, placed_at(Value::array(), key.position())});
      Member& member = members.members()[entry->second];
      if (!is_attribute) {
        member.value.push_back(std::move(value));
      } else if (is_new) {
        member.value = std::move(value);
      } else if (member.value.is_array() && value.is_array()) {
        for (Value& item : value.items()) member.value.push_back(std::move(item));
      } else {
        in_.repeated_key(member.key, key);
      }
    }
    return members;
  }

 private:
  void step() {
    if (!in_.take_line_end()) in_.advance();
  }

  void skip_space(bool across_lines) {
    while (true) {
      in_.take_while([](char c) { return c != '\n' && is_space(c); });
      if (in_.take('#') || in_.take("//")) {
        in_.take_while([](char c) { return c != '\n'; });
      } else if (in_.take("/*")) {
        for (; !in_.take("*/"); step()) {
          if (in_.at_end()) in_.expected("'*/'", "close the comment");
        }
      } else if (!across_lines || !in_.take_line_end()) {
        return;
      }
    }
  }

  Value name() {
    const Position start = in_.position();
    const std::string_view text = in_.take_while(is_hcl_name_character);
    if (text.empty()) in_.expected("a name", "write name = value, or a block");
    return placed_at(Value::string(text, Quoting::verbatim), start);
  }

  Value block(Position start, std::size_t depth) {
    Value labels;
    for (; !in_.take('{'); skip_space(false)) {
      if (in_.peek() != '"' && !is_hcl_name_character(in_.peek()))
        in_.expected("'=' or '{'", "write name = value, or a block");
      labels.push_back(in_.peek() == '"' ? quoted(depth) : name());
    }
    Value members = placed_at(body(depth), start);
    if (labels.is_array()) members.set(kHclLabels, std::move(labels));
    return members;
  }

  // Inside parentheses and square brackets a line break does not end an expression.
  Value expression(std::size_t depth, bool across_lines, bool is_key = false) {
    skip_space(across_lines);
    const Position start = in_.position();
    in_.check_depth(depth, start);
    const std::string_view source = in_.rest();
    const auto ends = [&] {
      const std::string_view ends_at = is_key ? ",)]}\n=:" : ",)]}\n";
      return in_.at_end() || ends_at.find(in_.peek()) != std::string_view::npos;
    };
    if (ends()) in_.expected("a value", "is a value or a bracket missing?");
    Value only = term(depth);
    std::size_t length = source.size() - in_.rest().size();
    skip_space(across_lines);
    if (ends()) return only;
    Value objects;
    for (gather_objects(std::move(only), objects); !ends(); skip_space(across_lines)) {
      gather_objects(term(depth), objects);
      length = source.size() - in_.rest().size();
    }
    return computed_value(start, source.substr(0, length), std::move(objects));
  }

  static void gather_objects(Value value, Value& objects) {
    if (value.is_object() && !is_computed(value)) {
      objects.push_back(std::move(value));
      return;
    }
    Value& inner = is_computed(value) ? *value.find(kComputedObjects) : value;
    for (Value& item : inner.items()) gather_objects(std::move(item), objects);
  }

  Value term(std::size_t depth) {
    const Position start = in_.position();
    in_.count_values(1, start);
    if (in_.peek() == '"') return quoted(depth);
    if (in_.take("<<")) return here_document(depth);
    if (in_.take('[')) return placed_at(tuple(']', depth), start);
    if (in_.take('{')) return placed_at(object(depth), start);
    if (in_.take('(')) {
      Value inside = tuple(')', depth);
      return inside.items().size() == 1 ? std::move(inside.items()[0]) : std::move(inside);
    }
    const std::string_view word =
        in_.take_while([](char c) { return is_hcl_name_character(c) || c == '.'; });
    if (word.empty()) in_.advance();  // An operator.
    if (word == "null") return placed_at({}, start);
    if (word == "true" || word == "false") return placed_at(Value::boolean(word == "true"), start);
    const bool is_number = !word.empty() && json_number_length(word) == word.size();
    return is_number ? placed_at(Value::number_text(word), start) : computed_value(start, word);
  }

  bool starts_for_expression() {
    skip_space(true);
    return in_.rest().starts_with("for") && in_.rest().size() > 3 && is_space(in_.rest()[3]) &&
           !trim(in_.rest().substr(3, 80)).starts_with('=');
  }

  Value tuple(char closer, std::size_t depth) {
    const Position start = in_.position();
    const bool repeats = starts_for_expression();
    Value items = Value::array();
    for (; !in_.take(closer); skip_space(true)) {
      items.push_back(expression(depth + 1, true));
      if (!in_.take(',') && in_.peek() != closer)
        in_.expected(fmt::format("'{}'", closer), "is a bracket missing?");
    }
    if (!repeats) return items;
    Value objects;
    gather_objects(std::move(items), objects);
    return computed_value(start, {}, std::move(objects));
  }

  Value object(std::size_t depth) {
    if (starts_for_expression()) return tuple('}', depth);
    std::map<std::string, Member> by_name;  // As in Terraform, the last of a repeated key counts.
    for (; !in_.take('}'); skip_space(true)) {
      const Value key = expression(depth + 1, false, true);
      if (!in_.take('=') && !in_.take(':')) in_.expected("'='", "write key = value");
      const std::string text(is_computed(key) ? computed_source(key) : key.text());
      by_name[text] = {placed_at(Value::string(text), key.position()),
                       expression(depth + 1, false)};
      in_.take(',');
    }
    Value members = Value::object();
    for (auto& [text, member] : by_name) members.append(std::move(member));
    return members;
  }

  // A template's text so far. It is a literal unless it has a ${...} or a %{...}.
  struct Template {
    Position start;
    std::string text;
    bool is_literal = true;

    [[nodiscard]] Value finish(Quoting quoting) const {
      return is_literal ? placed_at(Value::string(text, quoting), start) : computed_value(start);
    }
  };

  void take_template_part(Template& string, std::size_t depth) {
    if (in_.rest().starts_with("$${") || in_.rest().starts_with("%%{")) {
      string.text += in_.rest().substr(1, 2);
      in_.advance(3);
    } else if (in_.take("${") || in_.take("%{")) {
      string.is_literal = false;
      tuple('}', depth);
    } else {
      string.text += in_.peek();
      in_.advance();
    }
  }

  Value quoted(std::size_t depth) {
    Template string{in_.position()};
    in_.advance();
    while (!in_.take('"')) {
      if (in_.at_end() || in_.peek() == '\n')
        in_.expected("the closing '\"'", "use a here-document for text of several lines");
      in_.take('\\') ? take_escape(string.text) : take_template_part(string, depth);
    }
    return string.finish(Quoting::escaped);
  }

  void take_escape(std::string& text) {
    if (in_.take('u')) return append_utf8(text, in_.take_hex(4));
    if (in_.take('U')) return append_utf8(text, in_.take_hex(8));
    const std::size_t index = std::string_view("nrt\"\\").find(in_.peek());
    if (index == std::string_view::npos)
      in_.expected("an escape after '\\'", R"(write a backslash itself as \\)");
    text += "\n\r\t\"\\"[index];
    in_.advance();
  }

  // The indentation that <<- would remove is kept, as no rule expression depends on it.
  Value here_document(std::size_t depth) {
    in_.take('-');
    const Value marker = name();
    if (!in_.take_line_end()) in_.expected("the end of the line", "start the text on the next");
    Template string{in_.position()};
    while (true) {
      const std::string_view line = in_.rest().substr(0, in_.rest().find('\n'));
      if (trim(line) == marker.text()) {
        in_.advance(line.size());
        return string.finish(Quoting::verbatim);
      }
      while (!in_.at_end() && in_.peek() != '\n' && !in_.rest().starts_with("\r\n"))
        take_template_part(string, depth);
      if (!in_.take_line_end()) in_.expected(quote(marker.text()), "end the here-document");
      string.text += '\n';
    }
  }

  Scanner in_;
};

}  // namespace

Value parse_hcl(std::string_view text, const ParseOptions& options) {
  return HclParser(text, options).body(0);
}

std::string hcl_for_source_map(std::string_view text) {
  return replace_all(replace_all(text, "$${", " ${"), "%%{", " %{");
}

Value computed_value(Position position, std::string_view source, Value objects) {
  constexpr std::size_t kLongestSource = 256;  // Nested values would each keep a copy of the rest.
  Value value = placed_at(Value::object(), position);
  value.append({placed_at(Value::string(kComputedSource), position),
                Value::string(source.substr(0, kLongestSource))});
  value.append({placed_at(Value::string(kComputedObjects), position), std::move(objects)});
  return value;
}

bool is_computed(const Value& value) {
  return value.members().size() == 2 && value.members()[0].name() == kComputedSource &&
         value.members()[1].name() == kComputedObjects;
}

std::string_view computed_source(const Value& value) {
  return is_computed(value) ? value.members()[0].value.text() : std::string_view();
}

std::span<const Value> objects_in_computed(const Value& value) {
  return is_computed(value) ? value.members()[1].value.items() : std::span<const Value>();
}

}  // namespace edgeutils::document
