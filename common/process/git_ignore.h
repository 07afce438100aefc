// What git ignores, asked of git itself: only it knows all its kinds of index and configuration.
#pragma once

#include <optional>
#include <string>
#include <unordered_set>

namespace edgeutils {

using IgnoredPaths = std::unordered_set<std::string>;

// The files and directories below `directory`, an absolute path, that are ignored and not tracked.
// `top` is that of its repository; without one, only the .gitignore files below it count. If git
// cannot tell, this warns and gives none, since checking too much is the safe side.
IgnoredPaths ignored_below(const std::string& directory, const std::optional<std::string>& top);

// Whether the repository's rules cover the directory itself.
bool is_ignored(const std::string& directory, const std::string& top);

}  // namespace edgeutils
