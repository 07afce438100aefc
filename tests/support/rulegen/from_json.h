#pragma once

#include <string>
#include <string_view>

#include "common/rules/read.h"

namespace edgeutils::testing {

// As an enforcer reads it; `origin` names it in messages.
inline rules::Ruleset ruleset_from_json(std::string_view json, const std::string& origin,
                                        const expr::Lists& lists = {}) {
  return rules::read_ruleset({document::parse_json(json, {origin}), origin, std::string(json)},
                             lists);
}

}  // namespace edgeutils::testing
