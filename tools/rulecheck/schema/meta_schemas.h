// What each draft's keywords hold, and from that the schemas that describe schemas.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "tools/rulecheck/schema/schema.h"

namespace edgeutils::rulecheck {

// These take a URI without its fragment.
std::optional<Draft> draft_of_meta_schema(std::string_view uri);
// A draft's meta-schema, or that of one of its vocabularies. It accepts what the published one
// does.
std::optional<document::Value> meta_schema(std::string_view uri);

// Visits what may be schemas directly inside this one, in any draft.
void for_each_subschema(const document::Value& schema,
                        const std::function<void(const document::Value&)>& visit);

}  // namespace edgeutils::rulecheck
