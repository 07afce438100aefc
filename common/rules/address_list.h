#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/expr/value_set.h"

namespace edgeutils::rules {

// A line that is neither blank nor a comment.
struct ListLine {
  std::string_view text;
  std::size_t number;
};

// The addresses of a list, or none if it is a list of something else. Where they stand in a line
// is decided once, for the whole file; a line that does not fit, or has two readings, is an Error.
std::vector<expr::AddressRange> read_addresses(std::span<const ListLine> lines,
                                               const std::string& file);

Error not_an_address(const Location& where, std::string_view entry, std::string hint);

}  // namespace edgeutils::rules
