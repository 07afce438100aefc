#include "common/io/atomic_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "common/base/error.h"
#include "common/io/directory.h"
#include "common/io/path.h"

namespace edgeutils {
namespace {

std::string hidden_sibling(const std::string& target) {
  return fmt::format("{}/.edgeutils-{}-{:x}.tmp", parent_directory(target), getpid(),
                     std::chrono::steady_clock::now().time_since_epoch().count());
}

}  // namespace

AtomicFile::AtomicFile(std::string path, mode_t mode_if_new)
    : path_(std::move(path)), target_(follow_links(path_)) {
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  direct_ = exists && !S_ISREG(old.st_mode);
  const mode_t mode = exists ? 0600 : mode_if_new;
  if (direct_) {
    fd_ = Fd(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else if (access("/proc/self/fd", F_OK) == 0) {  // Naming the file later goes through /proc.
    fd_ = Fd(open(parent_directory(target_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  }
  if (!fd_ && !direct_) {
    temporary_ = hidden_sibling(target_);
    fd_ = Fd(open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
  }
  if (!fd_) fail("create");
  if (!exists || direct_) return;
  // Only root can give a file away; others can still keep its group.
  [[maybe_unused]] const bool kept =
      fchown(fd_.get(), old.st_uid, old.st_gid) == 0 || fchown(fd_.get(), -1, old.st_gid) == 0;
  fchmod(fd_.get(), old.st_mode & 07777);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view data) { write_all(fd_.get(), data, path_); }

void AtomicFile::commit() {
  if (direct_) return;
  if (fsync(fd_.get()) != 0) fail("write");
  if (temporary_.empty()) give_temporary_name();
  if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail("replace");
  temporary_.clear();
  if (!sync_directory(parent_directory(target_))) {
    throw Error(path_, "replaced, but the directory cannot be synced: " + errno_text(errno),
                "check the device; a crash may bring the old file back");
  }
}

void AtomicFile::give_temporary_name() {
  const std::string unnamed = fmt::format("/proc/self/fd/{}", fd_.get());
  const std::string name = hidden_sibling(target_);
  if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    fail("create");
  }
  temporary_ = name;
}

void AtomicFile::fail(std::string_view step) const {
  const int code = errno;
  throw Error(path_, fmt::format("cannot {}: {}", step, errno_text(code)),
              "nothing was changed; check that the directory exists, is writable and has room");
}

void replace_file(const std::string& path, std::string_view content, mode_t mode_if_new) {
  AtomicFile file(path, mode_if_new);
  file.write(content);
  file.commit();
}

}  // namespace edgeutils
