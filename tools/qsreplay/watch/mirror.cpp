#include "tools/qsreplay/watch/mirror.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>

#include "common/base/text.h"
#include "common/io/directory.h"

namespace edgeutils::qsreplay {
namespace {

[[noreturn]] void throw_mirror_error(const std::filesystem::path& path, const std::string& cause) {
  throw Error(path.string(), cause,
              "--dir must be able to write beside its directory, which cannot be a mount point");
}

void require_done(bool done, const std::filesystem::path& path) {
  if (!done) throw_mirror_error(path, errno_text(errno));
}

// False if the name would leave the directory, or runs through another key's file.
bool can_be_file(const std::string& name, const Mirror::Files& files) {
  for (const std::string_view part : split(name, '/')) {
    if (part.empty() || part == "." || part == ".." || part.size() > NAME_MAX) return false;
    const auto start = static_cast<std::size_t>(part.data() - name.data());
    if (start > 0 && files.contains(name.substr(0, start - 1))) return false;
  }
  return true;
}

void sync_tree(const std::filesystem::path& top) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(top)) {
    const Fd file(open(entry.path().c_str(), O_RDONLY | O_CLOEXEC));
    require_done(file && fsync(file.get()) == 0, entry.path());
  }
  require_done(sync_directory(top), top);
}

}  // namespace

Mirror::Mirror(const std::string& directory, const Guards& guards) try
    : directory_(std::filesystem::weakly_canonical(std::filesystem::absolute(directory))) {
  namespace fs = std::filesystem;
  if (!directory_.has_filename()) directory_ = directory_.parent_path();
  workspace_ = directory_.parent_path() / ("." + directory_.filename().string() + ".qsreplay");
  const bool exists = fs::exists(directory_);
  if (exists && !fs::is_directory(directory_)) {
    throw Error(directory, "this is not a directory", "name a directory, or a new name");
  }
  if (exists && !fs::is_empty(directory_) && !fs::exists(workspace_)) {
    guards.refuse_unless_lifted(kOccupiedGuard, directory,
                                "this directory holds files that qsreplay did not put there",
                                "they would be deleted; name a new or empty directory");
  }
  fs::create_directories(workspace_);
  lock_ = FileLock::try_acquire(Fd(open(workspace_.c_str(), O_RDONLY | O_CLOEXEC)), workspace_);
  if (!lock_) throw Error(directory, "another watcher keeps this directory", "stop that one first");
} catch (const std::filesystem::filesystem_error& error) {
  throw_mirror_error(error.path1(), error.code().message());
}

std::vector<std::string> Mirror::replace(const Files& files) try {
  namespace fs = std::filesystem;
  const fs::path next = workspace_ / "other";
  fs::remove_all(next);
  fs::create_directory(next);
  struct stat old {};
  const bool exists = stat(directory_.c_str(), &old) == 0;
  if (exists) {
    std::ignore = chown(next.c_str(), old.st_uid, old.st_gid);  // Only root may give it away.
    require_done(chmod(next.c_str(), old.st_mode) == 0, next);
  }
  std::vector<std::string> left_out;
  for (const auto& [name, content] : files) {
    if (!can_be_file(name, files)) {
      left_out.push_back(name);
      continue;
    }
    const fs::path path = next / name;
    fs::create_directories(path.parent_path());
    const Fd file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    require_done(static_cast<bool>(file), path);
    write_all(file.get(), content, path);
  }
  sync_tree(next);
  require_done(renameat2(AT_FDCWD, next.c_str(), AT_FDCWD, directory_.c_str(),
                         exists ? RENAME_EXCHANGE : 0) == 0,
               directory_);
  require_done(sync_directory(directory_.parent_path()), directory_);
  return left_out;
} catch (const std::filesystem::filesystem_error& error) {
  throw_mirror_error(error.path1(), error.code().message());
}

}  // namespace edgeutils::qsreplay
