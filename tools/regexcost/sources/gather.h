#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/regexcost/sources/entry.h"

namespace edgeutils::regexcost {

enum class FileType : std::uint8_t { lines, json_lines, modsecurity, nginx, json, yaml, toml };

struct Sources {
  std::vector<std::string> patterns;  // -e
  std::vector<std::string> files;     // And directories.
  std::vector<std::string> paths;     // --path
  std::optional<FileType> type;
  Flags flags;
};

// Every pattern, in the order given. Throws Error at an operand that cannot be read or holds
// nothing of a kind that it knows, so that a gate never passes because it checked nothing.
Harvest gather(const Sources& sources);

}  // namespace edgeutils::regexcost
