#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/document/value.h"
#include "common/rules/ruleset.h"

// Making ruleset documents; document::to_json prints them. Quote users' text for an expression
// with expr::string_literal.
namespace edgeutils::rules {

// Add "evidence" or "ratelimit" with set(). An empty description is left out.
document::Value rule_document(std::string_view id, std::string_view action,
                              std::string_view expression, std::string_view description = {});
document::Value ruleset_document(std::string_view name, std::vector<document::Value> rules);

// Equal for two rules exactly if they have the same id and do the same thing. Descriptions,
// evidence and white space do not count.
std::string identity_of(const Rule& rule);

}  // namespace edgeutils::rules
