#include "tools/pipesafe/run/target_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "common/base/text.h"
#include "common/io/directory.h"
#include "common/io/path.h"
#include "tools/pipesafe/run/destination.h"
#include "tools/pipesafe/run/limits.h"

namespace edgeutils::pipesafe {
namespace {

// Access control lists and security labels are among these. Not all may be set by everyone.
void copy_extended_attributes(int from, int to) {
  fremovexattr(to, "system.posix_acl_access");  // Inherited from the directory.
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(
      static_cast<std::size_t>(std::max<ssize_t>(flistxattr(from, names.data(), names.size()), 0)));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string_view name : split(names, '\0')) {
    const bool vouches_for_content =
        name == "security.capability" || name == "security.ima" || name == "security.evm";
    if (name.empty() || vouches_for_content) continue;
    const std::string key(name);
    const ssize_t size = fgetxattr(from, key.c_str(), value.data(), value.size());
    if (size >= 0) fsetxattr(to, key.c_str(), value.data(), static_cast<std::size_t>(size), 0);
  }
}

}  // namespace

void require_replaceable(const std::string& file) {
  struct stat status {};
  if (!file.ends_with('/') && (stat(file.c_str(), &status) != 0 || S_ISREG(status.st_mode))) return;
  throw Error(file, "-o can replace only a regular file",
              "name a file; for a device or a pipe, use --to 'cat > PATH'");
}

std::string TargetFile::sibling(std::string_view role) const {
  constexpr std::size_t kLongestName = 200;
  std::string name(base_name(path_));
  if (name.size() > kLongestName) {
    name = fmt::format("{:x}{}", XXH3_64bits(name.data(), name.size()), name.substr(kLongestName));
  }
  return fmt::format("{}/.pipesafe-{}.{}", parent_directory(path_), role, name);
}

Fd TargetFile::open_present() const {
  Fd file(open(path_.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  if (!file && errno != ENOENT) cannot("read " + path_);
  return file;
}

std::unique_ptr<Spool> TargetFile::make_spool(std::string_view role) const {
  auto spool = std::make_unique<Spool>(sibling(role), mode_ || open_present() ? 0600 : 0666);
  spool->write_through();
  return spool;
}

void TargetFile::copy_attributes(const Spool& spool, const Guards& guards) const {
  const Fd present = open_present();
  struct stat old {};
  struct stat fresh {};
  if (!present || fstat(present.get(), &old) != 0 || fstat(spool.fd(), &fresh) != 0) return;
  if ((old.st_uid != fresh.st_uid || old.st_gid != fresh.st_gid) &&
      fchown(spool.fd(), old.st_uid, old.st_gid) != 0) {
    refuse(guards, "owner",
           fmt::format("this user cannot keep the file's owner, {}:{}", old.st_uid, old.st_gid));
    old.st_mode &= ~static_cast<mode_t>(S_ISUID);
    if (fchown(spool.fd(), fresh.st_uid, old.st_gid) != 0) {
      old.st_mode &= ~static_cast<mode_t>(S_ISGID);
    }
  }
  copy_extended_attributes(present.get(), spool.fd());
  if (old.st_mode != fresh.st_mode && fchmod(spool.fd(), old.st_mode & 07777U) != 0) {
    cannot("keep the file's mode");
  }
}

void TargetFile::apply_mode(int fd) const {
  struct stat status {};
  if (!mode_ || (fstat(fd, &status) == 0 && (status.st_mode & 07777U) == *mode_)) return;
  if (fchmod(fd, *mode_) != 0) cannot("set the file's mode");
}

void TargetFile::replace_with(Spool& spool) const {
  spool.sync();
  spool.move_to(path_);
  make_durable();
}

void TargetFile::make_durable() const {
  if (!sync_directory(parent_directory(path_))) {
    throw Error(path_, "replaced, but its directory cannot be synced: " + errno_text(errno),
                "check the device; a crash may bring the other file back");
  }
}

void TargetFile::set_aside() const {
  drop_set_aside();
  const Fd present = open_present();
  if (!present || link(path_.c_str(), sibling("old").c_str()) == 0) return;
  Spool copy(sibling("copy"), 0600);  // The file system has no hard links, or denies us one.
  copy.copy_from(present.get());
  Guards any_owner;
  any_owner.lift_all();
  copy_attributes(copy, any_owner);
  copy.sync();
  copy.move_to(sibling("old"));
}

bool TargetFile::is_set_aside() const {
  struct stat aside {};
  struct stat present {};
  // In a directory that others may write to, a file of that name need not be ours.
  return lstat(sibling("old").c_str(), &aside) == 0 && lstat(path_.c_str(), &present) == 0 &&
         S_ISREG(aside.st_mode) && aside.st_uid == present.st_uid;
}

void TargetFile::put_back() const {
  if (std::rename(sibling("old").c_str(), path_.c_str()) != 0 &&
      (errno != ENOENT || unlink(path_.c_str()) != 0)) {
    throw Error(path_,
                "--then failed, and the previous file cannot be put back: " + errno_text(errno),
                "the new file is in place; see `pipesafe restore`");
  }
  drop_set_aside();  // rename() leaves both names if they are one file.
  make_durable();
}

void TargetFile::drop_set_aside() const { unlink(sibling("old").c_str()); }

}  // namespace edgeutils::pipesafe
