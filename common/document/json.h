// The tree as JSON text. Keys keep their order and numbers their digits; infinities and NaN, which
// only TOML and YAML can spell, become null.
#pragma once

#include <string>

#include "common/document/value.h"

namespace edgeutils::document {

// One line, as a stream needs, without a newline.
std::string to_json(const Value& value);

}  // namespace edgeutils::document
