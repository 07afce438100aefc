#pragma once

#include <cstddef>

#include "common/document/scanner.h"

namespace edgeutils::document {

// What a YAML value holds, with its aliases expanded.
struct YamlWeight {
  std::size_t values = 0;
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

// Throws if `total`, of all anchors or of all aliases, is past kMaxAliasValues or kMaxAliasBytes.
void check_alias_weight(const Scanner& in, const YamlWeight& total, Position where);

// libfyaml needs seconds to reach the end of a large file. This skims the text some ten times as
// fast, and throws where it passes the limit on nesting, values or aliases. It builds nothing and
// judges no syntax. Where it is unsure it counts too little, so the parser must check too.
void survey_yaml_limits(const Scanner& in);

}  // namespace edgeutils::document
