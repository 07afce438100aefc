
#include "tests/support/testing/testing.h"
#include "tests/unit/tools/fpscan/scanning.h"
#include "tools/fpscan/input/feed.h"

namespace edgeutils::fpscan {
namespace {

using namespace std::chrono_literals;

// A watcher with a hold of 2 s, and what it announced.
struct Watch {
  explicit Watch(std::uint64_t min_pps = 400)
      : watcher({.thresholds = {.pps = min_pps}, .hold = 2s}, {}, {}, {},
                [this](const Announcement& each) {
                  (each.changed ? changes : repeats).push_back(each);
                }) {}

  void wait(Duration duration) {
    for (; duration > 0s; duration -= kFeedPatience) watcher.waited(kFeedPatience);
  }

  // The rules after each change, as in "none, SYN flood, SYN flood + RST flood".
  [[nodiscard]] std::string story() const {
    std::string text;
    for (const Announcement& change : changes) {
      std::string rules;
      for (const Finding& each : change.findings) rules += (rules.empty() ? "" : " + ") + each.name;
      text += (text.empty() ? "" : ", ") + (rules.empty() ? "none" : rules);
    }
    return text;
  }

  [[nodiscard]] double time_of(std::size_t change) const {
    return to_seconds(changes.at(change).elapsed);
  }

  std::vector<Announcement> changes;
  std::vector<Announcement> repeats;
  packets::PacketWatcher watcher;
};

TEST_CASE("a flood has a rule within a second, and loses it after the hold") {
  for (const std::uint32_t rate : {1, 100}) {
    CAPTURE(rate);
    Watch watch;
    const double scale = rate == 1 ? 1 : 10;
    send_to(watch.watcher,
            {.parts = {{"users", 200 * scale, 0, 9}, {"udp-1240", 800 * scale, 4, 2}},
             .sample_rate = rate});
    REQUIRE(watch.story() == "none, UDP flood, none");
    CHECK(watch.time_of(1) <= 5);
    CHECK(watch.time_of(2) == doctest::Approx(8).epsilon(0.1));
    const Evidence& evidence = watch.changes[1].findings[0].evidence;
    CHECK(evidence.count / evidence.seconds == doctest::Approx(800 * scale).epsilon(0.5));
  }
}

TEST_CASE("a watcher started in mid-flood follows it from vector to vector") {
  Watch watch;
  send_to(watch.watcher, {{{"users", 200, 0, 7}, {"syn", 800, 0, 2}, {"ntp", 800, 2, 2}}});
  CHECK(watch.story() == "SYN flood, SYN flood + NTP reflection, NTP reflection, none");
}

TEST_CASE("a long flood is not learnt as ordinary, and its ruleset is repeated") {
  Watch watch;
  send_to(watch.watcher,
          {.parts = {{"users", 200, 0, 12}, {"syn", 2000, 0, 12}}, .sample_rate = 10});
  CHECK(watch.story() == "SYN flood");
  REQUIRE(watch.repeats.size() == 2);
  CHECK(watch.repeats[1].findings.at(0).id == watch.changes[0].findings[0].id);
}

TEST_CASE("a flood that creeps up from below the threshold is still blocked") {
  Watch watch;
  send_to(watch.watcher, {{{"users", 200, 0, 8}, {"rst", 200, 0, 6}, {"rst", 600, 6, 2}}});
  REQUIRE(watch.story() == "none, RST flood");
  CHECK(watch.time_of(1) > 6);
  CHECK(watch.changes[1].findings[0].is_block());
}

TEST_CASE("a rule is withdrawn when no packet arrives, and each recurrence doubles its hold") {
  Watch watch;
  for (int round = 0; round < 3; ++round) {
    send_to(watch.watcher, {{{"syn", 1000, round * 10.0, 0.5}}});
    watch.wait(9500ms);
  }
  REQUIRE(watch.story() == "SYN flood, none, SYN flood, none, SYN flood, none");
  CHECK(watch.time_of(1) == doctest::Approx(2.6).epsilon(0.05));
  CHECK(watch.time_of(3) == doctest::Approx(14.6).epsilon(0.02));
  CHECK(watch.time_of(5) == doctest::Approx(28.6).epsilon(0.01));
}

TEST_CASE("a fresh watcher says nothing of quiet before the hold has passed") {
  Watch watch;
  watch.wait(2s);
  CHECK(watch.story().empty());
  watch.wait(1s);
  CHECK(watch.story() == "none");
}

TEST_CASE("a clock that steps back or leaps ahead neither hides a flood nor stalls the watcher") {
  Watch watch;
  send_to(watch.watcher, {{{"users", 100, 1e9, 1}}});
  send_to(watch.watcher, {{{"syn", 1000, 5, 1}}});
  CHECK(watch.story() == "SYN flood");
  send_to(watch.watcher, {{{"users", 100, 3e9, 1}}});
  CHECK(watch.story() == "SYN flood, none");
  CHECK(watch.repeats.size() < 10);
}

TEST_CASE("a surge of sampled users is no flood") {
  Watch watch;
  send_to(watch.watcher,
          {.parts = {{"users", 1000, 0, 8}, {"users", 9000, 5, 2}}, .sample_rate = 20});
  CHECK(watch.story() == "none");
}

}  // namespace
}  // namespace edgeutils::fpscan
