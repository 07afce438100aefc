#include "common/io/glob.h"

#include "tests/support/testing/testing.h"

namespace edgeutils {
namespace {

TEST_CASE("a glob matches as in .gitignore") {
  struct Row {
    std::string pattern, path;
    bool covered;
  };
  const Row rows[] = {
      {"*.json", "a/b/.c.json", true},
      {"/*.json", "a/b.json", false},
      {"a/*.json", "a/b/c.json", false},
      {"a/**/c", "a/c", true},
      {"a/**/c", "a/c/x/c", true},
      {"a/**", "a", false},
      {"a/**", "a/b/c", true},
      {"b/", "a/b", false},
      {"b/", "a/b/c", true},
      {"./a/[b-d]?", "a/cx", true},
  };
  for (const Row& row : rows) {
    CAPTURE(row.pattern);
    CHECK(Glob(row.pattern).covers(row.path) == row.covered);
  }
}

}  // namespace
}  // namespace edgeutils
