#include "tests/unit/tools/qsreplay/fixture.h"
#include "tools/qsreplay/read/flip_detector.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/verify.h"
#include "tools/qsreplay/watch/watcher.h"

namespace edgeutils::qsreplay {

TEST_CASE_FIXTURE(RootFixture, "verify finds data that has good checksums but is not its log") {
  put("changed", "1");
  put("lost", "2");
  Update update(root);
  update.set(Table::data, {"changed", "other", 1});
  update.set(Table::data, {"extra", "3", 2});
  update.erase(Table::data, "lost");
  CHECK(verify(update) ==
        std::vector<std::string>{"'changed' in the data table is not what the log says",
                                 "'extra' in the data table is not what the log says",
                                 "'lost' is in the log but not in the data table"});
}

TEST_CASE_FIXTURE(RootFixture, "verify finds a block missing from the log") {
  for (const char* value : {"1", "2", "3"}) put("k", value);
  Update update(root);
  update.erase_block(2);
  CHECK(verify(update) == std::vector<std::string>{"the log is corrupt at sequence 2"});
}

TEST_CASE_FIXTURE(RootFixture, "a rollback to the present repairs a value from the log") {
  put("k", "right");
  {
    Update update(root);
    update.raw(Table::data).reserve("k", 1)[0] = 'x';
    update.commit();
  }
  CHECK_THROWS_AS(contents_of(View(root)), Damage);
  execute(root, {.kind = Request::Kind::rollback, .key = "k", .to = {false, 1}});
  CHECK(contents_of(View(root)) == Contents{{"k", "right"}});
  CHECK(verify(View(root)).empty());
}

TEST_CASE_FIXTURE(RootFixture, "a watcher never reports a staged value that has been withdrawn") {
  put("k", "good");
  Watcher watcher("k", true);
  REQUIRE(watcher.poll(View(root)).size() == 1);
  step(Request::Kind::stage, "k", "bad", 2);
  REQUIRE(contents_of(View(root)) == Contents{{"k", "bad"}});
  step(Request::Kind::fail, "k", "bad", 2);
  CHECK(watcher.poll(View(root)).empty());
}

TEST_CASE_FIXTURE(RootFixture, "each step of a rollout may be repeated after a lost answer") {
  using Kind = Request::Kind;
  for (const Kind kind : {Kind::stage, Kind::advance, Kind::finish, Kind::fail}) {
    step(kind, "k", "v", 1);
    step(kind, "k", "v", 1);
  }
  CHECK(contents_of(View(root)) == Contents{{"k", "v"}});
  CHECK(View(root).count(Table::failures) == 0);
}

TEST_CASE_FIXTURE(RootFixture, "a damaged request is carried out or refused, and harms nothing") {
  put("k", "v");
  for (unsigned seed = 0; seed < 600; ++seed) {
    const Request request{.kind = static_cast<Request::Kind>(seed % 13),
                          .key = "k",
                          .value = "value",
                          .rollout = {"k", 1, {{"canary"}}}};
    testing::error_from(
        [&] { execute(root, decode_request(testing::mutated(encode(request), seed))); });
  }
  CHECK(verify(View(root)).empty());
}

TEST_CASE_FIXTURE(RootFixture, "a time names no moment in a log that is dated in the future") {
  put("k", "1");
  {
    Update update(root);
    update.edit_head().last.time += to_micros(std::chrono::hours(24));
    update.commit();
  }
  put("k", "2");
  CHECK_THROWS_AS(std::ignore = resolve(View(root), {true, now_micros()}), Error);
  CHECK(resolve(View(root), {false, 1}) == 1);
}

TEST_CASE("a key flips when it returns twice to values that it has just left") {
  struct Row {
    std::string why, values, marks;
  };
  const Row rows[] = {
      {"one revert", "aba", "   "},
      {"back and forth", "ababa", "   !!"},
      {"runs of each", "aabbaab", "      !"},
      {"the bad value differs each time", "axayaz", "    ! "},
      {"the same value again", "aaaa", "    "},
      {"two reverts far apart", "abacdefghg", "          "},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    FlipDetector detector;
    std::string marks;
    for (const char& value : row.values) {
      marks +=
          detector.flips({Table::data, "k", std::string_view(&value, 1)}, Action::put) ? '!' : ' ';
    }
    CHECK(marks == row.marks);
  }
}

}  // namespace edgeutils::qsreplay
