#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <string>
#include <vector>

#include "common/document/parse.h"
#include "common/document/scanner.h"
#include "common/document/source_map.h"
#include "common/document/toml_keys.h"

namespace edgeutils::document {
namespace {

bool is_in_toml_word(char c) {
  return is_alnum(c) || std::string_view("_-+.:").find(c) != std::string_view::npos;
}

class TomlParser {
 public:
  TomlParser(std::string_view text, const ParseOptions& options)
      : in_(text, options, kMaxYamlOrTomlBytes),
        map_(text, options.first_line),
        first_line_(options.first_line) {}

  Value document() {
    if (in_.rest() != without_bom(in_.rest())) in_.fail("a second byte order mark", "remove it");
    limit_tables();
    try {
      return convert(toml::parse(in_.rest()), in_.position(), 1);
    } catch (const toml::parse_error& error) {
      explain(error);
    }
  }

 private:
  // Two bytes of a dotted key make a whole table, so the size of the text does not bound memory.
  // The parts that a key shares with the one before it make none.
  void limit_tables() const {
    std::size_t tables = 0;
    std::string_view before;
    for_each_toml_key(in_, [&](const TomlKey& key) {
      const auto* differs =
          std::mismatch(key.text.begin(), key.text.end(), before.begin(), before.end()).first;
      tables += std::count(differs, key.text.end(), '.') + (key.is_header ? 1 : 0);
      before = key.is_header ? "" : key.text;
      if (tables <= kMaxTomlTables) return;
      in_.fail(Fault::limit, key.position,
               "more than the limit of " + plural(kMaxTomlTables, "table"),
               "split it into smaller documents");
    });
  }

  [[nodiscard]] Position start_of(const toml::source_region& region) const {
    return {first_line_ + region.begin.line - 1, region.begin.column};
  }

  [[nodiscard]] std::string_view text_at(Position place) const {
    return in_.rest().substr(map_.offset_of(place));
  }

  [[nodiscard]] Value string(std::string_view text, Position place) const {
    const std::string_view written = text_at(place);
    if (written.starts_with('"')) return Value::string(text, Quoting::escaped);
    return Value::string(text, written.starts_with('\'') ? Quoting::literal : Quoting::verbatim);
  }

  // Fractions and dates keep their spelling, which toml++ forgets.
  [[nodiscard]] Value spelled(const toml::node& node, Position place) const {
    constexpr std::size_t kDateLength = 10;  // A blank may stand between a date and its time.
    const std::string_view text = text_at(place);
    const auto* from = text.begin() + (node.is_date_time() ? kDateLength + 1 : 0);
    std::string word(text.begin(), std::find_if_not(from, text.end(), is_in_toml_word));
    if (!node.is_floating_point()) return Value::string(word, Quoting::verbatim);
    std::erase(word, '_');
    return Value::number_text(word == "-nan" ? "nan" : word.substr(word.starts_with('+') ? 1 : 0));
  }

  Value object(const toml::table& table, std::size_t depth) {
    std::vector<Member> members;
    members.reserve(table.size());
    for (const auto& [name, node] : table) {
      const Position place = start_of(name.source());
      in_.count_values(1, place);
      members.push_back({string(name.str(), place), convert(node, place, depth + 1)});
      members.back().key.set_position(place);
    }
    std::sort(members.begin(), members.end(),
              [](const Member& a, const Member& b) { return a.key.position() < b.key.position(); });
    return Value::object(members);
  }

  Value array(const toml::array& nodes, Position key, std::size_t depth) {
    Value items = Value::array();
    for (const toml::node& node : nodes) {
      items.push_back(convert(node, {start_of(node.source()).line, key.column}, depth + 1));
    }
    return items;
  }

  // A table that is made by a header or a dotted key stands where its `key` does.
  Value convert(const toml::node& node, Position key, std::size_t depth) {
    const toml::node& first = node.is_array_of_tables() ? node.as_array()->front() : node;
    const bool stands_at_key = first.is_table() && !first.as_table()->is_inline();
    const Position place = stands_at_key ? key : start_of(node.source());
    in_.count_values(1, place);
    if (!node.is_value()) in_.check_depth(depth, place);
    Value value;
    switch (node.type()) {
      case toml::node_type::table: value = object(*node.as_table(), depth); break;
      case toml::node_type::array: value = array(*node.as_array(), key, depth); break;
      case toml::node_type::string: value = string(node.as_string()->get(), place); break;
      case toml::node_type::boolean: value = Value::boolean(node.as_boolean()->get()); break;
      case toml::node_type::integer:
        value = Value::number_text(std::to_string(node.as_integer()->get()));
        break;
      default: value = spelled(node, place);
    }
    value.set_position(place);
    return value;
  }

  // toml++ points at the value or the bracket, and does not say where the key first stood.
  [[noreturn]] void explain_duplicate(Position place) const {
    std::vector<TomlKey> keys;
    const bool at_header = text_at(place).starts_with('[');
    for_each_toml_key(in_, [&](const TomlKey& key) {
      const bool is_that_header = at_header && key.is_header && key.position.line == place.line;
      if (is_that_header || !(place < key.position)) keys.push_back(key);
    });
    const TomlKey again = keys.empty() ? TomlKey{"", place} : keys.back();
    const bool whole = !(place == again.position);  // Otherwise the first part is the duplicate.
    std::string cause =
        "duplicate key " + quote(whole ? again.text : again.text.substr(0, again.text.find('.')));
    for (std::size_t i = keys.size(); i > 1; --i) {
      const TomlKey& earlier = keys[i - 2];
      if (earlier.is_header && !again.is_header) break;
      if (earlier.text != again.text || earlier.is_header != again.is_header) continue;
      cause += fmt::format(", first at line {}, column {}", earlier.position.line,
                           earlier.position.column);
      break;
    }
    in_.fail(Fault::duplicate_key, again.position, cause, "keep one: TOML defines each key once");
  }

  // toml++ says "Error while parsing WHAT: CAUSE".
  [[noreturn]] void explain(const toml::parse_error& error) const {
    const Position place = start_of(error.source());
    std::string_view cause = error.description();
    const std::string_view what = cause.substr(0, cause.find(": "));
    cause.remove_prefix(std::min(what.size() + 2, cause.size()));
    if (cause.starts_with("cannot redefine")) explain_duplicate(place);
    if (cause.ends_with("end-of-file") || cause.ends_with("EOF")) {
      in_.fail(Fault::cut_short, place, "cut short: the file ends in mid-line or inside a bracket",
               "check that whatever wrote it finished");
    }
    if (what.ends_with("string")) {
      const bool unclosed = trim(text_at(place).substr(0, 1)).empty();
      in_.fail(
          Fault::syntax, place,
          unclosed ? "expected the closing quote, found the end of the line" : printable(cause),
          R"(write a backslash as \\; a string over several lines takes three quotes)");
    }
    for (const char* scalar : {"value", "integer", "floating-point", "boolean", "date", "time"}) {
      if (what.ends_with(scalar)) explain_scalar(place, cause);
    }
    in_.fail(Fault::syntax, place, printable(cause.empty() ? what : cause),
             "write one key = value to a line, with text in quotes");
  }

  // Returns if there is no bare word at that place.
  void explain_scalar(Position place, std::string_view cause) const {
    const std::string_view text = in_.rest();
    std::size_t first = map_.offset_of(place);
    std::size_t last = first;
    while (first > 0 && is_in_toml_word(text[first - 1])) --first;
    while (last < text.size() && is_in_toml_word(text[last])) ++last;
    if (first == last) return;
    const bool overflows = cause.ends_with("not representable in 64 bits");
    in_.fail(Fault::syntax, map_.position_of(first),
             overflows ? "this integer does not fit in 64 bits"
                       : quote(text.substr(first, last - first)) +
                             " is not a number, a date, true or false",
             "put text in quotes");
  }

  Scanner in_;
  SourceMap map_;
  std::uint32_t first_line_;
};

}  // namespace

Value parse_toml(std::string_view text, const ParseOptions& options) {
  return TomlParser(text, options).document();
}

}  // namespace edgeutils::document
