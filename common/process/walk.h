#pragma once

#include <functional>
#include <string>
#include <vector>

namespace edgeutils {

// Whether to enter a directory, given its path as walk() would spell it.
using DirectoryFilter = std::function<bool(const std::string&)>;

// The regular files below `directory`, by name within each directory; "." gives paths without "./".
// Leaves out .git and what git ignores; .gitignore files count even where there is no repository.
// Links to files count; links to directories are not followed. A directory that cannot be read is
// an Error.
std::vector<std::string> walk(const std::string& directory, const DirectoryFilter& enter = {});

// What every path from walk(directory) starts with.
std::string walk_prefix(const std::string& directory);

}  // namespace edgeutils
