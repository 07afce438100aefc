#include "common/process/git_ignore.h"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/process/process.h"

namespace edgeutils {
namespace {

// The repository may be a stranger's, so git must run no program that its configuration names. A
// git hook passes down GIT_INDEX_FILE, which would be wrong for any other repository.
ProcessResult ask_git(const std::string& directory, const std::string& repository,
                      const std::string& top, const std::vector<std::string>& question) {
  std::vector<std::string> argv = {"env", "-u", "GIT_INDEX_FILE", "GIT_ALLOW_PROTOCOL=none"};
  argv.insert(argv.end(), {"git", "-c", "core.fsmonitor=", "-C", directory + "/"});
  argv.insert(argv.end(), {"--git-dir=" + repository, "--work-tree=" + top + "/"});
  argv.insert(argv.end(), question.begin(), question.end());
  return run_process({.argv = argv, .out = Collect{SIZE_MAX}, .err = Collect{}});
}

ProcessResult list_ignored(const std::string& directory, const std::string& repository,
                           const std::string& top, const std::string& rules) {
  return ask_git(directory, repository, top,
                 {"ls-files", "-z", "--others", "--ignored", "--directory", rules});
}

// git reads .gitignore files only on behalf of a repository, so it is lent an empty one.
ProcessResult list_ignored_outside_repository(const std::string& directory) {
  const char* temporary = std::getenv("TMPDIR");
  std::string empty = fmt::format("{}/edgeutils.XXXXXX", temporary != nullptr ? temporary : "/tmp");
  if (mkdtemp(empty.data()) == nullptr) return {.ending = {.code = 1}, .err = errno_text(errno)};
  empty = std::filesystem::absolute(empty);
  ProcessResult git = ask_git(empty, empty, empty, {"init", "--quiet", "--template="});
  if (git.ending.ok()) {
    git = list_ignored(directory, empty, directory, "--exclude-per-directory=.gitignore");
  }
  std::filesystem::remove_all(empty);
  return git;
}

}  // namespace

IgnoredPaths ignored_below(const std::string& directory, const std::optional<std::string>& top) {
  const ProcessResult git =
      top ? list_ignored(directory, *top + "/.git", *top, "--exclude-standard")
          : list_ignored_outside_repository(directory);
  if (!git.ending.ok()) {
    warn(directory, fmt::format("cannot ask git what it ignores: {}", trim(git.err)),
         "ignored files are read too; install git, or name the files");
    return {};
  }
  IgnoredPaths ignored;
  for (std::string_view path : split(git.out, '\0')) {
    if (path.ends_with('/')) path.remove_suffix(1);
    ignored.insert(fmt::format("{}/{}", directory, path));
  }
  return ignored;
}

bool is_ignored(const std::string& directory, const std::string& top) {
  const std::string path = "." + directory.substr(top.size());
  return ask_git(top, top + "/.git", top, {"check-ignore", "--quiet", "--no-index", path})
      .ending.ok();
}

}  // namespace edgeutils
