#include <linux/bpf.h>

#include <cstring>
#include <thread>

#include "common/xdp/program.h"
#include "tests/unit/tools/xdpgen/kernel_support.h"
#include "tools/xdpgen/challenge/challenger.h"

namespace edgeutils::xdpgen {
namespace {

// The egress program and a challenge of all UDP, attached nowhere.
struct ChallengedHost {
  ChallengedHost() {
    state.put(to_loaded(ruleset_of({rule_json("challenge", "udp")}), lists));
    state.assign_slots({});
    program = compile(make_plan(state, lists),
                      {.slots = &slots, .counters = &counters, .challenger = &challenger}, 0);
  }

  void serve(std::uint32_t first_client, std::uint32_t count) const {
    testing::ByteVector frame = testing::build_frame(
        {.source = testing::PacketSpec{}.destination, .source_port = 443, .payload = {1}});
    constexpr std::size_t kDestinationAt = 30;
    for (std::uint32_t client = first_client; client != first_client + count; ++client) {
      std::memcpy(&frame[kDestinationAt], IpAddress::from_v4(client).bytes.data(), 4);
      xdp::test_run(challenger.tables.learner(), frame);
    }
  }

  [[nodiscard]] std::uint64_t count_proven(std::uint32_t first_client, std::uint32_t count) const {
    const Counter& proven = state.rulesets[0].rules[0].outcomes[OUTCOME_PROVEN];
    const std::uint64_t before = CounterReading(counters).of(proven).packets;
    for (std::uint32_t i = 0; i < count; ++i) {
      xdp::test_run(program,
                    testing::build_frame({.source = IpAddress::from_v4(first_client + i)}));
    }
    return CounterReading(counters).of(proven).packets - before;
  }

  ListStore lists;
  State state;
  xdp::Map slots = xdp::make_slots();
  xdp::Map counters = make_counter_table();
  Challenger challenger = Challenger::load({}, slots, counters);
  Fd program;
};

TEST_CASE("forged clients that overfill the table push no earlier client out") {
  if (!can_load_programs()) return;
  constexpr std::uint32_t kUsers = 0x0a000000;
  constexpr std::uint32_t kForged = 0x0b000000;
  const ChallengedHost host;
  host.serve(kUsers, 2000);
  const auto learnt = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  host.serve(kForged, 1'200'000);
  std::this_thread::sleep_until(learnt);
  CHECK(host.count_proven(kUsers, 2000) == 2000);
  CHECK(host.count_proven(kUsers + 2000, 2000) == 0);
  // The table did overflow, and the latest of the forged paid for it.
  CHECK(host.count_proven(kForged + 900'000, 2000) < 1900);
}

TEST_CASE("a challenge's counters lie side by side, and are stored") {
  ListStore lists;
  State state;
  state.put(to_loaded(ruleset_of({rule_json("log", "tcp"), rule_json("log", "udp")}), lists));
  state.assign_slots({});
  state.put(to_loaded(ruleset_of({rule_json("challenge", "tcp"), rule_json("log", "udp")}), lists));
  state.assign_slots({});
  const LoadedRule rule = decode_state(encode(state)).rulesets[0].rules[0];
  CHECK(rule.acted.slot == 2);
  CHECK(rule.outcomes.front().slot == 3);
  CHECK(rule.outcomes.back().slot == 6);
}

}  // namespace
}  // namespace edgeutils::xdpgen
