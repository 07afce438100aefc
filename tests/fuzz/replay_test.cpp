#include "common/io/directory.h"
#include "common/io/input.h"
#include "tests/fuzz/targets/target.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::fuzz {
namespace {

TEST_CASE("each fuzz target gets through its corpus, and accepts some of it") {
  CHECK(names_in("tests/fuzz/corpus").size() == targets().size());
  for (const auto& target : targets()) {
    const std::string directory = "tests/fuzz/corpus/" + target.first + "/";
    int accepted = 0;
    for (const std::string& name : names_in(directory)) {
      CAPTURE(directory + name);
      const std::string text = read_bytes(directory + name);
      // A copy of the exact size lets ASan see a read past the end.
      const std::vector<char> bytes(text.begin(), text.end());
      CHECK_NOTHROW(accepted += accepts([&] { target.second({bytes.data(), bytes.size()}); }));
    }
    CAPTURE(directory);
    CHECK(accepted > 0);
  }
}

}  // namespace
}  // namespace edgeutils::fuzz
