#include "common/document/list_line.h"
#include "common/document/parse.h"
#include "common/document/scanner.h"

namespace edgeutils::document {

Value parse_list(std::string_view text, const ParseOptions& options) {
  Scanner in(text, options, kMaxBytes);
  Value items = Value::array();
  items.set_position(in.position());
  while (!in.at_end()) {
    in.take_while([](char c) { return c != '\n' && is_space(c); });
    const Position start = in.position();
    const std::string_view line = in.take_while([](char c) { return c != '\n'; });
    in.take_line_end();
    if (line.empty() || line.starts_with('#')) continue;
    in.count_values(1, start);
    items.push_back(Value::cell(without_trailing_comment(line))).set_position(start);
  }
  return items;
}

}  // namespace edgeutils::document
