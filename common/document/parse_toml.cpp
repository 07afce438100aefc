// Ours because toml++ 3.3 takes quadratic time on many dotted keys, overflows the stack on a long
// one, and stops at the first duplicate.
#include <list>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/document/parse.h"
#include "common/document/scanner.h"
#include "common/document/toml_scalar.h"

namespace edgeutils::document {
namespace {

// What made an entry, which decides whether later lines may add to it.
enum class TomlOrigin : std::uint8_t { value, implied, header, dotted_key, array_of_tables };

struct TomlEntry {
  Value key;
  TomlOrigin origin = TomlOrigin::header;
  std::size_t depth = 1;
  Value value{};  // Until finish(), a table holds only its position here.
  std::list<TomlEntry> children{};
  std::unordered_map<std::string_view, TomlEntry*> by_name{};  // Of wide tables only.

  TomlEntry* find(std::string_view name) {
    constexpr std::size_t kWidestScanned = 12;
    if (children.size() <= kWidestScanned) {
      for (TomlEntry& child : children) {
        if (child.key.text() == name) return &child;
      }
      return nullptr;
    }
    auto child = children.rbegin();
    while (by_name.size() < children.size()) {
      by_name.emplace(child->key.text(), &*child);
      ++child;
    }
    const auto found = by_name.find(name);
    return found != by_name.end() ? found->second : nullptr;
  }

  // Turns the children into values. An array keeps only its last table open, to save memory.
  Value finish() {
    if (origin == TomlOrigin::value) return std::move(value);
    for (; !children.empty(); children.pop_front()) {
      TomlEntry& child = children.front();
      if (origin == TomlOrigin::array_of_tables) {
        value.push_back(child.finish());
      } else {
        value.append({std::move(child.key), child.finish()});
      }
    }
    return std::move(value);
  }
};

class TomlParser {
 public:
  TomlParser(std::string_view text, const ParseOptions& options)
      : in_(text, options, kMaxYamlOrTomlBytes) {}

  Value document() {
    TomlEntry root = empty_table(1, in_.position());
    TomlEntry* table = &root;
    for (skip_blank_lines(); !in_.at_end(); skip_blank_lines()) {
      if (in_.peek() == '[') {
        table = &header(root);
      } else {
        assignment(*table);
      }
      skip_blanks_and_comment();
      if (!in_.at_end() && !in_.take_line_end()) {
        in_.expected("the end of the line", "write one key = value to a line, with text in quotes");
      }
    }
    return root.finish();
  }

 private:
  static TomlEntry empty_table(std::size_t depth, Position position) {
    TomlEntry table{.key = {}, .depth = depth, .value = Value::object()};
    table.value.set_position(position);
    return table;
  }

  void skip_blanks() {
    in_.take_while([](char c) { return c == ' ' || c == '\t'; });
  }
  void skip_blanks_and_comment() {
    skip_blanks();
    if (in_.take('#')) in_.take_while([](char c) { return !is_toml_control(c); });
  }
  void skip_blank_lines() {
    for (skip_blanks_and_comment(); in_.take_line_end();) skip_blanks_and_comment();
  }

  Value key_part() {
    skip_blanks();
    const Position start = in_.position();
    Value key = take_toml_key(in_);
    key.set_position(start);
    skip_blanks();
    return key;
  }

  TomlEntry& add(TomlEntry& parent, Value key, TomlOrigin origin) {
    const Position position = key.position();
    in_.count_values(2, position);
    if (origin != TomlOrigin::value) {
      in_.check_depth(parent.depth + 1, position);
      count_table(position);
    }
    TomlEntry& child = parent.children.emplace_back(empty_table(parent.depth + 1, position));
    child.key = std::move(key);
    child.origin = origin;
    return child;
  }

  // Two bytes of a dotted key make a whole table, so the size of the text does not bound memory.
  void count_table(Position position) {
    if (++tables_ <= kMaxTomlTables) return;
    in_.fail(Fault::limit, position, "more than the limit of " + plural(kMaxTomlTables, "table"),
             "split it into smaller documents");
  }

  // Reports that `key` defines `entry` again, and starts the entry afresh.
  TomlEntry& redefine(TomlEntry& entry, const Value& key, TomlOrigin origin) {
    in_.repeated_key(entry.key, key);
    entry.by_name = {};
    entry.children.clear();
    entry.origin = origin;
    entry.value = Value::object();
    entry.value.set_position(key.position());
    return entry;
  }

  TomlEntry& define(TomlEntry& parent, Value key, TomlOrigin origin) {
    TomlEntry* entry = parent.find(key.text());
    return entry != nullptr ? redefine(*entry, key, origin) : add(parent, std::move(key), origin);
  }

  TomlEntry& enter_for_header(TomlEntry& parent, Value key) {
    TomlEntry* entry = parent.find(key.text());
    if (entry == nullptr || entry->origin == TomlOrigin::value) {
      return define(parent, std::move(key), TomlOrigin::implied);
    }
    return entry->origin == TomlOrigin::array_of_tables ? entry->children.back() : *entry;
  }

  TomlEntry& claim(TomlEntry& parent, Value key, TomlOrigin origin) {
    TomlEntry* entry = parent.find(key.text());
    const bool extends = entry != nullptr && entry->origin == TomlOrigin::dotted_key &&
                         origin == TomlOrigin::dotted_key;
    if (!extends && (entry == nullptr || entry->origin != TomlOrigin::implied)) {
      return define(parent, std::move(key), origin);
    }
    entry->origin = origin;
    return *entry;
  }

  TomlEntry& next_array_table(TomlEntry& parent, const Value& key) {
    TomlEntry* array = parent.find(key.text());
    if (array == nullptr || array->origin != TomlOrigin::array_of_tables) {
      array = &define(parent, key, TomlOrigin::array_of_tables);
      array->value = Value::array();
      array->value.set_position(key.position());
    }
    array->value = array->finish();
    return add(*array, key, TomlOrigin::header);
  }

  TomlEntry& header(TomlEntry& root) {
    in_.advance();
    const bool array = in_.take('[');
    TomlEntry* parent = &root;
    Value key = key_part();
    for (; in_.take('.'); key = key_part()) parent = &enter_for_header(*parent, key);
    if (!in_.take(array ? "]]" : "]")) in_.expected(array ? "']]'" : "']'", "close the header");
    return array ? next_array_table(*parent, key) : claim(*parent, key, TomlOrigin::header);
  }

  void assignment(TomlEntry& table) {
    TomlEntry* parent = &table;
    Value key = key_part();
    for (; in_.take('.'); key = key_part()) parent = &claim(*parent, key, TomlOrigin::dotted_key);
    if (!in_.take('=')) in_.expected("'='", "write key = value");
    skip_blanks();
    define(*parent, std::move(key), TomlOrigin::value).value = value(parent->depth + 1);
  }

  Value value(std::size_t depth) {
    const Position start = in_.position();
    Value result;
    if (in_.peek() == '[' || in_.peek() == '{') {
      in_.check_depth(depth, start);
      result = in_.peek() == '[' ? array(depth) : inline_table(depth);
    } else {
      result = take_toml_scalar(in_);
    }
    result.set_position(start);
    return result;
  }

  Value array(std::size_t depth) {
    Value items = Value::array();
    in_.advance();
    for (skip_blank_lines(); !in_.take(']'); skip_blank_lines()) {
      in_.count_values(1, in_.position());
      items.push_back(value(depth + 1));
      skip_blank_lines();
      if (!in_.take(',') && in_.peek() != ']') in_.expected("',' or ']'", "is a comma missing?");
    }
    return items;
  }

  Value inline_table(std::size_t depth) {
    TomlEntry table = empty_table(depth, in_.position());
    in_.advance();
    skip_blanks();
    for (bool more = in_.peek() != '}'; more; more = in_.take(',')) {
      assignment(table);
      skip_blanks();
    }
    if (!in_.take('}')) in_.expected("',' or '}'", "an inline table takes one line");
    return table.finish();
  }

  Scanner in_;
  std::size_t tables_ = 0;
};

}  // namespace

Value parse_toml(std::string_view text, const ParseOptions& options) {
  return TomlParser(text, options).document();
}

}  // namespace edgeutils::document
