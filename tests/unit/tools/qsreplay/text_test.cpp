#include <random>

#include "common/base/text.h"
#include "common/process/process.h"
#include "tests/support/testing/testing.h"
#include "tools/qsreplay/commands/line_diff.h"
#include "tools/qsreplay/commands/moment.h"
#include "tools/qsreplay/store/clock.h"

namespace edgeutils::qsreplay {

TEST_CASE("a moment is a sequence, a time, a time of day or an age") {
  constexpr Micros kNoon = 1'763'467'200'000'000;  // 2025-11-18
  const std::pair<const char*, const char*> rows[] = {
      {"11:20", "2025-11-18T11:20:00.000000Z"},
      {"20:10", "2025-11-17T20:10:00.000000Z"},
      {"9:05:30", "2025-11-18T09:05:30.000000Z"},
      {"12:30+01:00", "2025-11-18T11:30:00.000000Z"},
      {"15m", "2025-11-18T11:45:00.000000Z"},
      {"2h ago", "2025-11-18T10:00:00.000000Z"},
      {"@1763464800", "2025-11-18T11:20:00.000000Z"},
      {"2025-11-01 08:00", "2025-11-01T08:00:00.000000Z"},
  };
  for (const auto& row : rows) {
    const Moment moment = parse_moment_at(row.first, "--at", kNoon);
    CHECK(moment.is_time);
    CHECK(format_micros(moment.number) == row.second);
  }
  CHECK_FALSE(parse_moment_at("2010", "--at", kNoon).is_time);
  for (const char* bad : {"", "-1", "25:00", "@", "99999999999999999999"}) {
    CHECK_THROWS_AS(std::ignore = parse_moment_at(bad, "--at", kNoon), Error);
  }
}

TEST_CASE("patch turns the old text into the new with our hunks") {
  std::mt19937_64 random(1);
  testing::TemporaryDirectory directory;
  for (int round = 0; round < 80; ++round) {
    std::string before;
    std::string after;
    const bool past_the_edit_limit = round == 0;
    for (auto lines = past_the_edit_limit ? 15'000 : random() % 40; lines > 0; --lines) {
      const std::string line = std::to_string(random() % (past_the_edit_limit ? 9999 : 4)) + "\n";
      if (random() % 8 != 0) before += line;
      if (random() % 8 != 0) after += line;
    }
    after += round % 3 == 0 ? "no newline" : "";
    if (before == after) continue;
    const std::string hunks = "--- a\n+++ b\n" + unified_hunks(before, after);
    const ProcessResult patched =
        run_process({.argv = {"patch", "-s", "-F0", "-o", "-", directory.write("old", before)},
                     .in = std::string_view(hunks),
                     .out = Collect{}});
    CAPTURE(round);
    REQUIRE(patched.out == after);
  }
}

}  // namespace edgeutils::qsreplay
