#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "common/document/scanner.h"

namespace edgeutils::document {

struct TomlKey {
  std::string_view text;  // As it is written, with all its parts.
  Position position;
  bool is_header = false;
};

// Finds the keys and table headers of TOML, and throws where nesting passes its limit. toml++
// cannot be left to do that: it overflows its stack on a key of 40,000 parts. Judges no syntax.
void for_each_toml_key(Scanner in, const std::function<void(const TomlKey&)>& visit);

}  // namespace edgeutils::document
