#pragma once

#include <optional>
#include <vector>

#include "common/document/scanner.h"

namespace edgeutils::document {

// A shortcut for the YAML that most configuration is written in, four times as fast as libfyaml:
// block collections, flow collections and scalars on one line, | blocks, comments and `---`. It
// gives what libfyaml would. At anything else, valid or not, it gives nothing, so libfyaml alone
// decides what is an error. It throws only at a limit or a repeated key.
std::optional<std::vector<Value>> parse_simple_yaml(Scanner in);

}  // namespace edgeutils::document
