#include "tools/pipesafe/run/run.h"

#include <array>

#include "tests/support/testing/testing.h"

namespace edgeutils::pipesafe {
namespace {

using namespace std::chrono_literals;

TEST_CASE("limits hold exactly, however the output is cut into pieces") {
  struct Row {
    std::string why, output;
    Limits limits;
    std::uint64_t last_good_size;
    std::string refusal;
  };
  const std::vector<Row> rows{
      {"blank", " \r\n\t", {}, 0, "the output is blank"},
      {"a byte order mark alone", "\xEF\xBB\xBF\n", {}, 0, "the output is blank"},
      {"zero bytes are data", std::string(3, '\0'), {}, 0, "no error"},
      {"allowed", "", {.allow_empty = true}, 0, "no error"},
      {"at both sizes", "abc", {.min_size = 3, .max_size = 3}, 0, "no error"},
      {"small", "abc", {.min_size = 4}, 0, "has 3 bytes, under --min-size 4 B"},
      {"large", "abc", {.max_size = 2}, 0, "is over --max-size 2 B"},
      {"an unfinished line counts", "a\nb", {.min_lines = 2}, 0, "no error"},
      {"few lines", "a\nb\n", {.min_lines = 3}, 0, "has 2 lines, under --min-lines 3"},
      {"just the change allowed", "abc", {.max_change = 0.5}, 2, "no error"},
      {"doubled", "abab", {.max_change = 0.5}, 2, "grew by 100"},
      {"cut", "a", {.max_change = 0.5}, 4, "shrank by 75"},
      {"nothing to compare with", "abab", {.max_change = 0.5}, 0, "no error"},
  };
  const Guards guards;
  for (const Row& row : rows) {
    for (const std::size_t piece : {1U, 2U, 100U}) {
      const std::string error = testing::error_from([&] {
        LimitCheck check(row.limits, guards);
        for (std::size_t at = 0; at < row.output.size(); at += piece) {
          check.add(row.output.substr(at, piece));
        }
        check.finish(row.last_good_size);
      });
      CAPTURE(row.why);
      CAPTURE(error);
      CHECK(error.find(row.refusal) != std::string::npos);
    }
  }
}

TEST_CASE("the stage that failed first is blamed, and not the victims of its pipe") {
  CHECK(blame_stage("a | b x | c", "141 3 0\nc\n") == "stage 2 of 3, 'b x', exited with status 3");
  CHECK(blame_stage("a | b; c | d", "137 1\nd\n") == "stage 1 of 2, 'c', was killed by SIGKILL");
  CHECK(blame_stage("a | b; c | b", "1 0\nb\n") == "stage 1 of 2 exited with status 1");
  CHECK(blame_stage("a | b", "").empty());
}

TEST_CASE("the back-off doubles up to a minute, and jitter covers its range") {
  CHECK(backoff(1s, 1) == 1s);
  CHECK(backoff(1s, 4) == 8s);
  CHECK(backoff(1s, 1000) == 1min);
  CHECK(backoff(5min, 3) == 5min);
  std::array<int, 4> seen{};
  for (int i = 0; i < 1000; ++i) ++seen.at(random_duration(3ns).count());
  for (const int count : seen) CHECK(count > 100);
}

TEST_CASE("a record is written as it was read, and a damaged or newer one is refused") {
  const std::string json =
      R"({"format":1,"name":"n","file":"/f","command":"",)"
      R"("failure":{"time":"2021-12-16T20:10:00.000Z","detail":"why"},"consecutive_failures":2,)"
      R"("boot":"b","started":7,"unfinished":true,"kept":[{"number":3,)"
      R"("time":"2021-12-16T20:00:00.000Z","bytes":4,"xxh3":"ffffffffffffffff"}]})"
      "\n";
  CHECK(to_json(parse_record(json, "s")) == json);
  CHECK(testing::error_from([] { static_cast<void>(parse_record(R"({"format":2})", "s")); }) ==
        "s: error: format 2 is newer than this pipesafe");
  CHECK(testing::error_from([] { static_cast<void>(parse_record(R"({"format":1})", "s")); }) ==
        "s:1:1: error: 'name' is missing or invalid");
}

}  // namespace
}  // namespace edgeutils::pipesafe
