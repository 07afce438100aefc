#pragma once

#include <string_view>

#include "common/document/value.h"

namespace edgeutils::document {

// What unquoted text means under YAML 1.2's core schema: null, a boolean, a number or a string.
// `yes`, `on` and `22:22` are strings.
Value resolve_yaml_scalar(std::string_view text);

// A key that is not a string, as text. It keeps its position.
Value yaml_key(const Value& written);

}  // namespace edgeutils::document
