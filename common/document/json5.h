// The words that JSON5 (json5.org) adds to JSON. Each function starts at the first character of
// one.
#pragma once

#include <string>

#include "common/document/scanner.h"

namespace edgeutils::document {

// These step over one comment, or one character of unusual white space. False if none is next.
bool skip_comment(Scanner& in);
bool skip_json5_space(Scanner& in);

Value take_json5_string(Scanner& in);  // In single or double quotes.
Value take_json5_name(Scanner& in);    // A key without quotes.
Value take_json5_number(Scanner& in);

}  // namespace edgeutils::document
