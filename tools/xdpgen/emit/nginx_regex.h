#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/expr/pattern.h"

// Patterns for PCRE, the engine of nginx. All are safe between its double quotes.
namespace edgeutils::xdpgen::emit {

// What lower() or upper() has done to a text before it is matched.
enum class CaseChange : std::uint8_t { none, lower, upper };

std::string pcre_literal(std::string_view bytes);
// Matches a text that is these pieces, with anything between them.
std::string pcre_from_pieces(const std::vector<std::string>& pieces);
// Matches a text just when `regex` matches the changed text. Throws Inexpressible if PCRE cannot.
std::string pcre_from_regex(const expr::Regex& regex, CaseChange change);

}  // namespace edgeutils::xdpgen::emit
