#include "common/process/walk.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "common/base/error.h"
#include "common/io/path.h"
#include "common/process/git_ignore.h"

namespace edgeutils {
namespace {

bool holds(const std::string& directory, const char* name) {
  return access((directory + "/" + name).c_str(), F_OK) == 0;
}

// What the repository above a directory ignores in it. A directory that is itself ignored was named
// on purpose, so it is walked as if it were in no repository.
std::optional<IgnoredPaths> ignored_from_above(const std::string& absolute) {
  for (std::string top = absolute; !top.empty() && !holds(absolute, ".git");) {
    top.resize(top.rfind('/'));
    if (!holds(top, ".git")) continue;
    if (is_ignored(absolute, top)) break;
    return ignored_below(absolute, top);
  }
  return std::nullopt;
}

struct DirectoryEntry {
  std::string name;
  bool is_directory;
};

struct DirectoryCloser {
  void operator()(DIR* directory) const noexcept { closedir(directory); }
};

unsigned char entry_type(const dirent& entry, const std::string& directory) {
  if (entry.d_type != DT_LNK && entry.d_type != DT_UNKNOWN) return entry.d_type;
  const std::string path = directory + "/" + static_cast<const char*>(entry.d_name);
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) return DT_DIR;
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) ? DT_REG : DT_UNKNOWN;
}

std::vector<DirectoryEntry> list_directory(const std::string& path) {
  const std::unique_ptr<DIR, DirectoryCloser> directory(opendir(path.c_str()));
  if (!directory) throw Error(path, errno_text(errno), "give a directory that you can read");
  std::vector<DirectoryEntry> entries;
  while (const dirent* entry = readdir(directory.get())) {
    std::string name = static_cast<const char*>(entry->d_name);
    if (name == "." || name == ".." || name == ".git") continue;
    const unsigned char type = entry_type(*entry, path);
    if (type == DT_DIR || type == DT_REG) entries.push_back({std::move(name), type == DT_DIR});
  }
  std::sort(entries.begin(), entries.end(),
            [](const DirectoryEntry& a, const DirectoryEntry& b) { return a.name < b.name; });
  return entries;
}

struct Walker {
  const DirectoryFilter& enter;
  std::vector<std::string> files{};

  // `prefix` is empty or ends with a slash. `outer` is empty until git has been asked.
  void visit(const std::string& prefix, const std::string& absolute,
             const std::optional<IgnoredPaths>& outer) {
    std::optional<IgnoredPaths> own;
    if (holds(absolute, ".git")) {
      own = ignored_below(absolute, absolute);
    } else if (!outer && holds(absolute, ".gitignore")) {
      own = ignored_below(absolute, std::nullopt);
    }
    const std::optional<IgnoredPaths>& ignored = own ? own : outer;
    for (const DirectoryEntry& entry : list_directory(prefix.empty() ? "." : prefix)) {
      const std::string path = prefix + entry.name;
      const std::string below = absolute + "/" + entry.name;
      if (ignored && ignored->contains(below)) continue;
      if (!entry.is_directory) {
        files.push_back(path);
      } else if (!enter || enter(path)) {
        visit(path + "/", below, ignored);
      }
    }
  }
};

}  // namespace

std::string walk_prefix(const std::string& directory) {
  const std::string prefix = directory.ends_with('/') ? directory : directory + "/";
  return prefix.substr(prefix.starts_with("./") && !prefix.starts_with(".//") ? 2 : 0);
}

std::vector<std::string> walk(const std::string& directory, const DirectoryFilter& enter) {
  std::string absolute = real_path(directory);
  if (absolute.empty()) throw Error(directory, errno_text(errno), "give a directory that exists");
  if (absolute == "/") absolute.clear();
  Walker walker{enter};
  walker.visit(walk_prefix(directory), absolute, ignored_from_above(absolute));
  return std::move(walker.files);
}

}  // namespace edgeutils
