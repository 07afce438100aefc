#include "tools/qsreplay/rollout/verdict.h"

#include "tests/support/testing/testing.h"
#include "tools/qsreplay/fleet/member_status.h"

namespace edgeutils::qsreplay {
namespace {

constexpr Micros kStageBegan = 100'000'000;
constexpr Micros kJudgedAt = kStageBegan + 2 * kSilence;

Member healthy_canary(const std::string& name) {
  return {.name = name, .cohort = "canary", .last = {7}, .heard = kJudgedAt};
}

}  // namespace

TEST_CASE("a stage waits for every replica of its cohort that can take the value") {
  using State = Verdict::State;
  using Up = Uptake::State;
  struct Row {
    std::string why;
    void (*change)(Member&);
    State beside_another, alone;
  };
  const Row rows[] = {
      {"well", [](Member&) {}, State::ready, State::ready},
      {"behind", [](Member& m) { m.last.sequence = 6; }, State::waiting, State::waiting},
      {"still reloading",
       [](Member& m) {
         m.uptakes = {{"k", Up::waiting}};
       },
       State::waiting, State::waiting},
      {"reload failed",
       [](Member& m) {
         m.uptakes = {{"k", Up::failed}};
       },
       State::failed, State::failed},
      {"another key failed",
       [](Member& m) {
         m.uptakes = {{"x", Up::failed}};
       },
       State::ready, State::ready},
      {"overridden",
       [](Member& m) {
         m.uptakes = {{"k", Up::overridden}};
       },
       State::ready, State::waiting},
      {"fell silent", [](Member& m) { m.heard = kStageBegan; }, State::failed, State::failed},
      {"long gone", [](Member& m) { m.heard = 0; }, State::ready, State::waiting},
      {"stopped", [](Member& m) { m.stopped = true; }, State::ready, State::waiting},
      {"diverged", [](Member& m) { m.stopped = m.diverged = true; }, State::failed, State::failed},
      {"foreign", [](Member& m) { m.id[0] = 1; }, State::failed, State::failed},
      {"unproven", [](Member& m) { m.doubt = "no grant"; }, State::ready, State::waiting},
      {"keeps other keys", [](Member& m) { m.only = {"x"}; }, State::ready, State::waiting},
      {"a later cohort", [](Member& m) { m.cohort = "free"; }, State::ready, State::waiting},
  };
  const Stage stage{.key = "k", .cohorts = {"canary"}, .sequence = 7, .began = kStageBegan};
  for (const Row& row : rows) {
    CAPTURE(row.why);
    Member member = healthy_canary("one");
    row.change(member);
    CHECK(judge_fleet({member, healthy_canary("two")}, stage, kJudgedAt).state ==
          row.beside_another);
    CHECK(judge_fleet({member}, stage, kJudgedAt).state == row.alone);
  }
}

TEST_CASE("a share counts those already reached, adds at least one, and skips older programs") {
  std::vector<Member> members;
  for (int i = 0; i < 24; ++i) {
    members.push_back(healthy_canary(std::to_string(i)));
    members.back().cohort = i < 2 ? "canary" : "";
    members.back().knows_shares = i < 20;
  }
  const Stage stage{.key = "k", .cohorts = {"canary"}};
  CHECK(choose_share(members, stage, 10).size() == 1);
  CHECK(choose_share(members, stage, 51).size() == 9);
  CHECK(choose_share(members, stage, 100).size() == 18);
}

TEST_CASE("a member's status follows from its sequence, hash and last report") {
  const Member member = healthy_canary("one");
  const std::string zero = hex(Hash{});
  const auto state = [&](const RootPosition& root, Micros now = kJudgedAt) {
    return std::string(name_of(status_of(member, root, now).state));
  };
  CHECK(state({zero, 7, zero}) == "current");
  CHECK(state({zero, 9, "other"}) == "behind");
  CHECK(state({zero, 7, zero}, kJudgedAt + kSilence + 1) == "silent");
  CHECK(state({zero, 7, "other"}) == "diverged");
  CHECK(state({zero, 6, "other"}) == "diverged");
  CHECK(state({"other", 7, zero}) == "diverged");
}

}  // namespace edgeutils::qsreplay
