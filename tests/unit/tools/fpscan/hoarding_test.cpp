#include "tools/fpscan/hoarding/hoarding.h"

#include "tests/support/packets/builder.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::fpscan {
namespace {

// A service whose clients are 10.0.0.N.
struct HoardedService {
  struct Counts {
    std::uint16_t handshakes, answered, unanswered;
  };

  void see(std::uint32_t client, Counts counts, std::uint8_t flags = packet::kTcpAck) {
    const testing::ByteVector bytes =
        testing::build_frame({.source = IpAddress::from_v4(0x0a000000 + client),
                              .protocol = packet::kProtocolTcp,
                              .destination_port = 80,
                              .tcp_flags = flags});
    const packet::HostFacts facts{.handshakes = counts.handshakes,
                                  .answered = counts.answered,
                                  .unanswered = counts.unanswered};
    detector.add({.bytes = bytes, .host = facts}, packet::decode(bytes), now);
  }

  void see_users(Counts counts, std::uint8_t flags = packet::kTcpAck) {
    for (std::uint32_t user = 100; user < 120; ++user) see(user, counts, flags);
  }

  std::string rules_after(int seconds) {
    now += std::chrono::seconds(seconds);
    std::string text;
    for (const Hoarders& rule : detector.judge(now)) text += rule.finding().expression;
    return text;
  }

  HoardingDetector detector;
  Duration now = std::chrono::seconds(1);
};

constexpr std::string_view kCapOfFirst =
    "ip.dst == 203.0.113.7 and tcp.dstport == 80 and tcp.flags.syn and ip.src in {10.0.0.1}";

TEST_CASE("only a client that fares far worse than the users of a failing service is capped") {
  struct Row {
    std::string why;
    HoardedService::Counts suspect, users;
    bool capped;
  };
  const Row rows[] = {
      {"users are hung up on", {40, 0, 0}, {4, 2, 2}, true},
      {"nobody is served", {40, 0, 0}, {4, 0, 4}, true},
      {"a flood of connections", {4000, 0, 4000}, {4, 2, 2}, true},
      {"a few requests as a disguise", {400, 20, 0}, {4, 2, 2}, true},
      {"the service copes", {4000, 0, 0}, {4, 4, 0}, false},
      {"a busy gateway", {4000, 2000, 2000}, {4, 2, 2}, false},
      {"a gateway that fails as often as everyone", {4000, 400, 3600}, {10, 1, 9}, false},
      {"idle WebSockets", {4000, 4000, 0}, {4, 2, 2}, false},
      {"a browser's spare connections", {12, 1, 0}, {4, 2, 2}, false},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    HoardedService service;
    service.see(1, row.suspect);
    service.see_users(row.users);
    CHECK(service.rules_after(1) == (row.capped ? kCapOfFirst : ""));
  }
}

TEST_CASE("users who give up waiting, or repeat a SYN, show that a service is failing") {
  for (const std::uint8_t flags : {packet::kTcpFin, packet::kTcpSyn}) {
    HoardedService service;
    service.see(1, {40, 0, 0});
    service.see_users({5, 4, 0}, flags);
    CHECK(service.rules_after(1) == "");
    service.see_users({5, 4, 0}, flags);
    CHECK(service.rules_after(1) == kCapOfFirst);
  }
}

TEST_CASE("a cap lasts while its source keeps trying, and ends when it is answered or leaves") {
  HoardedService service;
  service.see(1, {40, 0, 0});
  service.see_users({4, 2, 2});
  REQUIRE(service.rules_after(1) == kCapOfFirst);
  service.see(1, {8, 0, 0});
  CHECK(service.rules_after(50) == kCapOfFirst);
  SUBCASE("answered") {
    service.see(1, {12, 4, 0});
    CHECK(service.rules_after(1) == "");
  }
  SUBCASE("gone") { CHECK(service.rules_after(20) == ""); }
}

TEST_CASE("a hoarder that holds on while the service still fails is blocked, for a time") {
  HoardedService service;
  service.see(1, {40, 0, 0});
  service.see_users({4, 2, 2});
  REQUIRE(service.rules_after(1) == kCapOfFirst);
  CHECK(service.rules_after(8) == kCapOfFirst);
  service.see_users({8, 2, 6});
  CHECK(service.rules_after(1) ==
        "ip.dst == 203.0.113.7 and tcp.dstport == 80 and ip.src in {10.0.0.1}");
  service.now += std::chrono::minutes(10);
  service.see(1, {0, 0, 0});
  CHECK(service.rules_after(1) == kCapOfFirst);
}

}  // namespace
}  // namespace edgeutils::fpscan
