// Addresses, prefixes and ranges as people type them in a line or a cell of a list.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/expr/value_set.h"

namespace edgeutils::rules {

struct ListWord {
  std::string text;
  std::optional<expr::AddressRange> range;  // If the word is an address, a prefix or a range.
};

// The words before any comment, without quotes and brackets. "A - B", "A to B" and "A /24" are one
// word each, and "NAME:A-B" is the range.
std::vector<ListWord> list_words(std::string_view text);

// Whether the text has digits and dots, or colons, as a mistyped address would.
bool resembles_address(std::string_view text);

}  // namespace edgeutils::rules
