#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/document/value.h"
#include "common/expr/value_set.h"

namespace edgeutils::rules {

inline constexpr std::size_t kMaxListEntries = 2'000'000;

// A list as such lists are published; edgeutils-rules(7) names the forms. Unless it lists
// addresses, the entries are strings, and also integers if all of them are. A list with no entry is
// an Error: `not ip.src in $good` would match everything.
expr::SharedSet parse_list(std::string_view text, const std::string& file);
// The same from a file. A /24 that is cut short is a valid /2, so a last line that could be such a
// cut is an Error on a pipe, and a warning in a regular file.
expr::SharedSet read_list(const std::string& path);

// The same kinds of list from the entries of a document, each exactly as it is.
expr::SharedSet list_of_values(std::span<const document::Value> entries, const std::string& file);

// Reads the list that the value of --list, NAME=FILE, names.
void add_list(expr::Lists& lists, std::string_view name_and_file, const Location& where);

}  // namespace edgeutils::rules
