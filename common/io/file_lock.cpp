#include "common/io/file_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>

#include "common/base/error.h"

namespace edgeutils {
namespace {

bool still_named(const Fd& fd, const std::string& path) {
  struct stat held {};
  struct stat named {};
  return fstat(fd.get(), &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

}  // namespace

FileLock FileLock::acquire(const std::string& path, IfMissing if_missing) {
  for (;;) {
    Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!fd && errno == ENOENT && if_missing == IfMissing::create) {
      fd = Fd(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
    }
    if (!fd) throw Error(path, errno_text(errno), "check the path and its permissions");
    if (flock(fd.get(), LOCK_EX) == 0) {
      if (still_named(fd, path)) return FileLock(std::move(fd));
    } else if (errno != EINTR) {
      throw Error(path, "cannot lock: " + errno_text(errno), "use a local file system");
    }
  }
}

std::optional<FileLock> FileLock::try_acquire(Fd opened, const std::string& path) {
  if (flock(opened.get(), LOCK_EX | LOCK_NB) != 0 || !still_named(opened, path))
    return std::nullopt;
  return FileLock(std::move(opened));
}

}  // namespace edgeutils
