#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/rules/condition.h"

// The part of lowering that knows how DNS messages and names are sent.
namespace edgeutils::rules {

inline constexpr std::size_t kLongestNameSuffix = 64;

// How a rule compares dns.qry.name with its text: as it is, or after lower() or upper(), or
// ignoring letter case as `wildcard` does.
enum class LetterCase : std::uint8_t { kept, lower, upper, ignored };

Condition is_dns();
Condition has_dns_question();  // The header says so.
Condition has_dns_name();
Condition dns_name_is(std::string_view name, LetterCase letters);
// `suffix` has at most kLongestNameSuffix characters.
Condition dns_name_ends_with(std::string_view suffix, LetterCase letters);

// For a test of Kind::name_suffix: tests of the name's last bytes as they are sent, with the final
// zero. Their offsets count from where the suffix starts. They do not show that labels start at the
// suffix's dots, which suffix_dots() does.
std::vector<Condition> suffix_bytes(const Condition& test);
// Bit N is set if the suffix has a dot N characters before its last.
std::uint64_t suffix_dots(const Condition& test);

}  // namespace edgeutils::rules
