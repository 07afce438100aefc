#include "common/io/directory.h"

#include <cerrno>

#include "tests/support/testing/testing.h"

namespace edgeutils {

TEST_CASE("make_directories makes each step once, and names_in lists them in order") {
  testing::TemporaryDirectory top;
  for (const char* path : {"/b/inner/", "/a", "/b//inner"}) {
    CHECK(make_directories(top.path() + path, 0700));
  }
  CHECK(names_in(top.path()) == std::vector<std::string>{"a", "b"});
  CHECK(names_in(top.path() + "/b") == std::vector<std::string>{"inner"});
  CHECK(names_in(top.path() + "/missing").empty());

  const int reason = make_directories(top.write("file", "") + "/below", 0700) ? 0 : errno;
  CHECK(reason == ENOTDIR);
}

}  // namespace edgeutils
