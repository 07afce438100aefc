#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {

// The exact bytes, unless standard output is a terminal, where nothing may act as a control code.
void print_value(std::string_view value);
// The same, and one newline.
void print_line(std::string_view text);
// The value and one newline, with JSON of several lines folded into one, as a stream needs.
void print_value_line(std::string_view value);
// A key for a line of its own; its bytes, unless on a terminal.
void print_key(std::string_view key);
void print_json_line(std::string_view key, std::optional<std::string_view> value, Sequence sequence,
                     Table source);

// Shows the warnings and the summary, and prints the sequence.
Exit acknowledge(const Reply& reply);

// The start of a value, quoted, and its size if that is not all.
[[nodiscard]] std::string preview(std::string_view value);

}  // namespace edgeutils::qsreplay
