#include "common/io/walk.h"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/io/git_repository.h"
#include "common/io/glob.h"
#include "common/io/path.h"

namespace edgeutils {
namespace {

struct IgnoreRule {
  Glob glob;
  bool negated;
  std::size_t base_length;  // Of the absolute directory it applies in, with the slash after it.
};

// What is ignored in one repository, or outside any.
struct IgnoreScope {
  std::optional<GitRepository> repository;
  std::size_t top_length = 0;
  std::vector<IgnoreRule> rules;

  static IgnoreScope of(GitRepository repository, const std::string& top) {
    IgnoreScope scope;
    scope.top_length = top.size() + 1;
    for (const std::string& file : repository.exclude_files()) scope.add_rules(file, top);
    scope.repository = std::move(repository);
    return scope;
  }

  void add_rules(const std::string& file, const std::string& base) {
    const std::string text = read_if_present(file);
    for (std::string_view line : split_lines(without_bom(text))) {
      while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
      if (line.empty() || line.starts_with('#')) continue;
      const bool negated = line.starts_with('!');
      rules.push_back({Glob(line.substr(negated ? 1 : 0)), negated, base.size() + 1});
    }
  }

  [[nodiscard]] bool matches(std::string_view absolute, bool directory) const {
    const auto last = std::find_if(rules.rbegin(), rules.rend(), [&](const IgnoreRule& rule) {
      return rule.glob.matches(absolute.substr(rule.base_length), directory);
    });
    return last != rules.rend() && !last->negated;
  }

  bool tracks(const std::string& absolute) {
    return repository && repository->tracks(absolute.substr(top_length));
  }
};

// The rules that the directories above `absolute` lay down.
IgnoreScope inherited_scope(const std::string& absolute) {
  for (std::string top = absolute; !top.empty();) {
    top.resize(top.rfind('/'));
    std::optional<GitRepository> repository = GitRepository::at(top);
    if (!repository) continue;
    IgnoreScope scope = IgnoreScope::of(std::move(*repository), top);
    for (std::size_t end = top.size(); end != std::string::npos;
         end = absolute.find('/', end + 1)) {
      scope.add_rules(absolute.substr(0, end) + "/.gitignore", absolute.substr(0, end));
    }
    return scope;
  }
  return {};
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

  // `prefix` is empty or ends with a slash. Inside an ignored directory only tracked files count.
  void visit(const std::string& prefix, const std::string& absolute, IgnoreScope& outer,
             bool ignored) {
    std::optional<IgnoreScope> own;
    if (auto repository = GitRepository::at(absolute)) own = IgnoreScope::of(*repository, absolute);
    IgnoreScope& scope = own ? *own : outer;
    const auto inherited = static_cast<std::ptrdiff_t>(scope.rules.size());
    scope.add_rules(absolute + "/.gitignore", absolute);
    for (const DirectoryEntry& entry : list_directory(prefix.empty() ? "." : prefix)) {
      const std::string path = prefix + entry.name;
      const std::string below = absolute + "/" + entry.name;
      const bool matched = (ignored && !own) || scope.matches(below, entry.is_directory);
      if (matched && !scope.tracks(below)) continue;
      if (!entry.is_directory) {
        files.push_back(path);
      } else if (!enter || enter(path)) {
        visit(path + "/", below, scope, matched);
      }
    }
    scope.rules.erase(scope.rules.begin() + inherited, scope.rules.end());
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
  IgnoreScope scope = inherited_scope(absolute);
  Walker walker{enter};
  walker.visit(walk_prefix(directory), absolute, scope, false);
  return std::move(walker.files);
}

}  // namespace edgeutils
