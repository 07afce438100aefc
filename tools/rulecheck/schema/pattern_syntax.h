#pragma once

#include <string>
#include <string_view>

namespace edgeutils::rulecheck {

// Writes an ECMA-262 pattern so that RE2 and PCRE2 read it as ECMA-262 does. What is faulty in it
// is left for them to refuse.
std::string respell_pattern(std::string_view source);

}  // namespace edgeutils::rulecheck
