#include "common/time/input_clock.h"

#include "tests/support/testing/testing.h"

namespace edgeutils {

TEST_CASE("an input's clock follows real gaps and steps, and no wild time") {
  struct Row {
    std::string why;
    std::vector<int> seen, now;
    int elapsed;
    std::uint64_t wild;
  };
  const std::vector<Row> rows = {
      {"a little out of order", {10, 12, 11, 14}, {10, 12, 12, 14}, 4, 0},
      {"one from the future", {10, 9000, 11}, {10, 10, 11}, 1, 1},
      {"two from the future", {10, 9000, 9000, 11}, {10, 10, 10, 11}, 1, 2},
      {"one from the past", {900, 1, 901}, {900, 900, 901}, 1, 1},
      {"the last is wild", {10, 11, 9000}, {10, 11, 11}, 1, 0},
      {"the first is wild", {9000, 10, 11, 12, 13}, {9000, 9000, 9000, 12, 13}, 1, 0},
      {"a host with a wrong clock", {10, 500, 11, 501, 12, 502}, {10, 10, 11, 11, 12, 12}, 2, 2},
      {"a real gap", {10, 100, 101, 102}, {10, 10, 10, 102}, 92, 0},
      {"a wild time in a gap", {10, 100, 9000, 101}, {10, 10, 10, 101}, 91, 1},
      {"a quiet log", {0, 100, 200, 300, 400}, {0, 0, 0, 100, 200}, 200, 0},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    InputClock clock;
    std::vector<int> now;
    for (const int second : row.seen) {
      clock.see(Timestamp(std::chrono::seconds(second)));
      now.push_back(static_cast<int>(clock.now().time_since_epoch() / std::chrono::seconds(1)));
    }
    CHECK(now == row.now);
    CHECK(clock.elapsed() / std::chrono::seconds(1) == row.elapsed);
    CHECK(clock.wild() == row.wild);
  }
}

}  // namespace edgeutils
