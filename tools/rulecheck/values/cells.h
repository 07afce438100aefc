// Tables as spreadsheets save them: headers in any letter case, numbers in the local style.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/document/value.h"

namespace edgeutils::rulecheck {

// Gives each column the spelling of the wanted name that it differs from only in letter case.
void respell_columns(document::Value& rows, const std::vector<std::string>& wanted);

// The number in 0,5 or 1.234,5 or 1,234.5 or 1 234. Nothing for 1,234, which could be either.
std::optional<document::Value> localised_number(std::string_view text);

}  // namespace edgeutils::rulecheck
