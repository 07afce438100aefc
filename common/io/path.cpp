#include "common/io/path.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdlib>

#include "common/base/error.h"
#include "common/base/text.h"

namespace edgeutils {
namespace {

// The kernel's rule under fs.protected_symlinks, which it cannot apply to a link that we read.
bool may_be_planted(const std::string& link, uid_t owner) {
  constexpr mode_t kShared = S_ISVTX | S_IWOTH;
  struct stat directory {};
  if (owner == geteuid()) return false;
  if (stat(parent_directory(link).c_str(), &directory) != 0) return true;
  return (directory.st_mode & kShared) == kShared && directory.st_uid != owner;
}

}  // namespace

std::string parent_directory(const std::string& path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string::npos) return ".";
  return path.substr(0, slash == 0 ? 1 : slash);
}

std::string extension_of(std::string_view path) {
  std::string name = to_lower(base_name(path));
  if (name.ends_with(".gz") || name.ends_with(".zst")) name.resize(name.rfind('.'));
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos || dot == 0 ? "" : name.substr(dot + 1);
}

bool is_directory(const std::string& path) {
  struct stat status {};
  return path != "-" && stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

std::string real_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : "";
}

std::string follow_links(std::string path) {
  constexpr int kMaxLinks = 40;
  for (int i = 0; i < kMaxLinks; ++i) {
    struct stat link {};
    if (lstat(path.c_str(), &link) != 0 || !S_ISLNK(link.st_mode)) return path;
    if (may_be_planted(path, link.st_uid)) {
      throw Error(path,
                  "this symbolic link is another user's, in a sticky directory that anyone can "
                  "write to, so it is not followed",
                  "name the file that it points to, or remove the link");
    }
    std::array<char, PATH_MAX> text{};
    if (readlink(path.c_str(), text.data(), text.size() - 1) < 0) return path;
    path = text[0] == '/' ? text.data() : parent_directory(path) + '/' + text.data();
  }
  throw Error(path, errno_text(ELOOP), "remove the loop of symbolic links");
}

}  // namespace edgeutils
