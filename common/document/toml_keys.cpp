#include "common/document/toml_keys.h"

#include <vector>

namespace edgeutils::document {
namespace {

void skip_toml_string(Scanner& in) {
  const char mark = in.peek();
  const bool triple = in.take(std::string(3, mark));
  if (!triple) in.advance();
  while (!in.at_end() && (triple || in.peek() != '\n')) {
    const std::size_t marks = triple ? in.take_while([&](char c) { return c == mark; }).size() : 0;
    if (triple ? marks >= 3 : in.take(mark)) return;
    if (mark == '"') in.take('\\');
    if (!in.at_end() && !in.take_line_end()) in.advance();
  }
}

// Steps over a key, or a value that is no container, and counts the dots outside its quotes.
std::size_t skip_toml_word(Scanner& in) {
  std::size_t dots = 0;
  while (true) {
    in.take_while(
        [](char c) { return std::string_view("\"'.=,[]{}#\n").find(c) == std::string_view::npos; });
    if (in.peek() == '"' || in.peek() == '\'') {
      skip_toml_string(in);
    } else if (in.take('.')) {
      ++dots;
    } else {
      return dots;
    }
  }
}

}  // namespace

void for_each_toml_key(Scanner in, const std::function<void(const TomlKey&)>& visit) {
  std::vector<std::size_t> open = {1};  // The depth of the table, and of each open bracket in it.
  std::size_t depth = 1;                // Of whatever holds the next value.
  bool starts_line = true;
  while (!in.at_end()) {
    const auto skip_blanks = [&] { in.take_while([](char c) { return c == ' ' || c == '\t'; }); };
    skip_blanks();
    const bool is_header = starts_line && open.size() == 1 && (in.take("[[") || in.take('['));
    skip_blanks();
    const Position start = in.position();
    const char* first = in.rest().data();
    const std::size_t dots = skip_toml_word(in);
    if (is_header || in.peek() == '=') {
      depth = is_header ? open[0] = 2 + dots : open.back() + dots;
      in.check_depth(depth, start);
      visit({trim({first, in.rest().data()}), start, is_header});
    }
    if (in.peek() == '#') in.take_while([](char c) { return c != '\n'; });
    const char sign = in.peek();
    if (sign == '[' || sign == '{') {
      open.push_back(++depth);
      in.check_depth(depth, in.position());
    } else if ((sign == ']' || sign == '}') && open.size() > 1) {
      open.pop_back();
    }
    if (sign != '=') depth = open.back();
    starts_line = in.take_line_end();
    if (!starts_line && !in.at_end()) in.advance();
  }
}

}  // namespace edgeutils::document
