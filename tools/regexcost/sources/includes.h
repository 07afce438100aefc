// Which files an include directive stands for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"

namespace edgeutils::regexcost {

enum class Dialect : std::uint8_t { modsecurity, nginx };

struct Include {
  std::string pattern;  // A path, perhaps with wildcards.
  Dialect dialect;
  Location where;
  bool is_optional = false;
};

// Where the relative paths of a configuration start: the nearest directory from `file` upward that
// has the server's main file, or else the file's own. Empty, or with a slash at the end.
std::string configuration_root(const std::string& file);

// Sorted. Nothing if the file, or the directory that a wildcard looks in, is not there.
std::optional<std::vector<std::string>> included_files(const Include& include,
                                                       const std::string& root);

}  // namespace edgeutils::regexcost
