#include "common/io/atomic_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include "common/io/file_lock.h"
#include "common/io/input.h"
#include "tests/support/testing/testing.h"

using namespace edgeutils;

TEST_CASE("a file changes only on commit, through a link, and keeps its mode") {
  testing::TemporaryDirectory directory;
  const std::string target = directory.write("target", "old");
  const std::string link = directory.path() + "/link";
  REQUIRE(chmod(target.c_str(), 0640) == 0);
  REQUIRE(symlink("target", link.c_str()) == 0);
  AtomicFile(link).write("abandoned");
  CHECK(read_bytes(target) == "old");

  replace_file(link, "new");
  struct stat status {};
  REQUIRE(stat(target.c_str(), &status) == 0);
  CHECK((status.st_mode & 0777) == 0640);
  CHECK(read_bytes(target) == "new");
}

TEST_CASE("a lock excludes others until it is released") {
  const testing::TemporaryDirectory directory;
  const std::string path = directory.path() + "/lock";
  std::optional<FileLock> held = FileLock::acquire(path);
  CHECK_FALSE(FileLock::try_acquire(open_for_reading(path), path));
  held.reset();
  CHECK(FileLock::try_acquire(open_for_reading(path), path));
}
