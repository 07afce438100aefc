#include "common/process/walk.h"

#include "common/base/text.h"
#include "common/process/process.h"
#include "tests/support/testing/testing.h"

namespace edgeutils {
namespace {

TEST_CASE("a walk leaves out what git ignores") {
  struct Row {
    std::string why, script, start, files;
  };
  const Row rows[] = {
      {"no repository", "", "", "a/b/here a/keep.log a/local"},
      {"rules from above", "git init -q; echo local >.git/info/exclude", "a/", "b/here keep.log"},
      {"a tracked file, in a split index",
       "git init -q; git add -f a/x.log a/build/y; git update-index --split-index", "a/",
       "b/here build/y keep.log local x.log"},
      {"excludesFile counts only under core",
       "git init -q; echo local >.git/x; git config other.excludesFile $PWD/.git/x", "a/",
       "b/here keep.log local"},
      {"an ignored directory that is named", "git init -q", "a/build/", "y z"},
      {"a repository inside another", "git init -q; git init -q a/b; touch a/b/c.log", "a/",
       "b/c.log b/here keep.log local"},
      {"its configuration runs nothing",
       "git init -q; git add a; git config core.fsmonitor 'touch a/ran'", "a/",
       "b/here keep.log local"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    testing::TemporaryDirectory top;
    top.write(".gitignore", "# note\r\n.gitignore\r\n*.log \r\nbuild/\r\n");
    top.write("a/.gitignore", "!keep.log\n/here\n");
    for (const char* name :
         {"x.log", "keep.log", "here", "b/here", "build/y", "build/z", "local"}) {
      top.write(std::string("a/") + name, "");
    }
    const std::string script = "set -e; cd " + shell_quote(top.path()) + "; " + row.script;
    REQUIRE(run_process({.argv = shell_argv(script)}).ending.ok());
    const std::string start = top.path() + "/" + row.start;
    CHECK(replace_all(join(walk(start), " "), start, "") == row.files);
  }
}

}  // namespace
}  // namespace edgeutils
