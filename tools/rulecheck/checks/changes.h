// What changed suspiciously since the last good version.
#pragma once

#include <string_view>

#include "tools/rulecheck/input/source.h"

namespace edgeutils::rulecheck {

inline constexpr double kDefaultMaxChange = 0.5;
// A change of size is ignored if the collection is smaller than this both before and after.
inline constexpr std::size_t kSmallCollection = 10;

void check_changes(const Source& previous, const Source& source, double max_change,
                   Findings& findings);

// The key, such as "id" or "name", that every item of the array has with a value of its own. Empty
// if there is none.
std::string_view identifying_key(const Value& array);

}  // namespace edgeutils::rulecheck
