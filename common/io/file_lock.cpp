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

// Closed if `operation` has LOCK_NB and the lock is taken.
Fd open_locked(const std::string& path, FileLock::IfMissing if_missing, int operation) {
  for (;;) {
    Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!fd && errno == ENOENT && if_missing == FileLock::IfMissing::create) {
      fd = Fd(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0600));
    }
    if (!fd) throw Error(path, errno_text(errno), "check the path and its permissions");
    if (flock(fd.get(), operation) == 0) {
      if (still_named(fd, path)) return fd;
    } else if (errno == EWOULDBLOCK) {
      return {};
    } else if (errno != EINTR) {
      throw Error(path, "cannot lock: " + errno_text(errno), "use a local file system");
    }
  }
}

}  // namespace

FileLock FileLock::acquire(const std::string& path, IfMissing if_missing) {
  return FileLock(open_locked(path, if_missing, LOCK_EX));
}

std::optional<FileLock> FileLock::try_acquire(const std::string& path, IfMissing if_missing) {
  Fd fd = open_locked(path, if_missing, LOCK_EX | LOCK_NB);
  if (!fd) return std::nullopt;
  return FileLock(std::move(fd));
}

std::optional<FileLock> FileLock::try_acquire(Fd opened, const std::string& path) {
  if (flock(opened.get(), LOCK_EX | LOCK_NB) != 0 || !still_named(opened, path))
    return std::nullopt;
  return FileLock(std::move(opened));
}

}  // namespace edgeutils
