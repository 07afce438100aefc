#pragma once

#include <string>
#include <string_view>

namespace edgeutils {

// What follows the last slash.
constexpr std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);  // npos + 1 is 0.
}
// "." for a bare name.
std::string parent_directory(const std::string& path);
// In lower case, without the dot, and under any .gz or .zst: "json" for "A.JSON.gz". The dot that
// starts a hidden file's name starts no extension.
std::string extension_of(std::string_view path);

// These ask the file system. "-" is standard input, so never a directory.
bool is_directory(const std::string& path);
// An absolute path without links, "." or "..". Empty if there is no such file.
std::string real_path(const std::string& path);
// Where a chain of symbolic links ends, even if nothing is there yet. As the kernel does under
// fs.protected_symlinks, it throws Error at another user's link in a directory such as /tmp.
std::string follow_links(std::string path);

}  // namespace edgeutils
