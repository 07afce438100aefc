#include "common/rules/packet_subject.h"
#include "tests/support/testing/testing.h"
#include "tests/unit/tools/fpscan/scanning.h"

namespace edgeutils::fpscan {
namespace {

using testing::PacketSpec;
using testing::Traffic;

std::vector<Finding> floods_in(const Traffic& traffic) {
  return findings_in(samples_of(traffic), {}, {});
}

// By the reference evaluator, so that the printed expressions are what is tested.
double share_matched(const std::vector<Finding>& vectors, const Traffic& traffic) {
  std::vector<rules::Match> matches;
  matches.reserve(vectors.size());
  for (const Finding& vector : vectors) {
    matches.push_back(rules::packet_expression(vector.expression, "rule"));
  }
  rules::PacketSubject subject;
  double all = 0;
  double matched = 0;
  testing::generate(traffic, [&](double /*seconds*/, const PacketSpec& spec) {
    const testing::ByteVector bytes = testing::build_frame(spec);
    subject.reset({.bytes = bytes});
    ++all;
    matched += std::any_of(matches.begin(), matches.end(),
                           [&](const rules::Match& match) { return subject.matches(match); });
  });
  return matched / all;
}

Traffic unseen(Traffic traffic, const std::string& kind, double packets) {
  traffic.parts = {{kind, packets}};
  traffic.seed = 99;
  return traffic;
}

TEST_CASE("each kind of flood gets one rule, which stops unseen flood and spares unseen users") {
  struct Row {
    std::string kind, name, part;
  };
  const Row rows[] = {
      {"udp-range", "UDP flood", "udp.dstport == 443 and ip.len in {13"},
      {"udp-payload", "UDP flood", "udp.payload[0:4] == de:ad:be:ef"},
      {"udp-few-sources", "UDP flood", "ip.src in {"},
      {"ntp", "NTP reflection", "udp.srcport == 123 and ip.len == 468"},
      {"memcached", "Memcached reflection", "udp.srcport == 11211"},
      {"dns", "DNS reflection", "udp.srcport == 53 and ip.len in {9"},
      {"fragments", "SNMP reflection in fragments", "ip.fragmented"},
      {"syn", "SYN flood", "tcp.flags == 0x02 and tcp.dstport == 443 and ip.len == 40"},
      {"ack", "ACK flood", "tcp.flags == 0x10"},
      {"rst", "RST flood", "tcp.flags == 0x04"},
      {"icmp", "ICMP echo flood", "icmp.type == 8"},
      {"gre", "GRE flood", "ip.proto == \"gre\""},
      {"any-protocol", "Random protocol flood", "not ip.proto in {1 2 4 6 17"},
  };
  for (const Row& row : rows) {
    const Traffic traffic{{{"users", 2000, 0, 0.5}, {row.kind, 4000, 0, 0.5}}};
    const std::vector<Finding> vectors = floods_in(traffic);
    const std::string found = text_of(vectors);
    CAPTURE(row.kind);
    CAPTURE(found);
    REQUIRE(vectors.size() == 1);
    CHECK(vectors[0].name == row.name);
    CHECK(found.find(row.part) != std::string::npos);
    CHECK(vectors[0].is_block());
    CHECK(share_matched(vectors, unseen(traffic, row.kind, 300)) >= 0.99);
    CHECK(share_matched(vectors, unseen(traffic, "users", 1000)) <= 0.001);
  }
}

TEST_CASE("1,240-byte UDP among TCP and QUIC users is one rule, on protocol and length") {
  struct Row {
    std::string victim, test;
    std::vector<std::uint16_t> vlans;
  };
  const Row rows[] = {
      {"203.0.113.7", "== 203.0.113.7"},       {"203.0.113.7", "== 203.0.113.7", {100, 7}},
      {"2001:db8:1::7", "== 2001:db8:1::7"},   {"203.0.113.0/24", "in {203.0.113.0/24}"},
      {"198.18.4.0/22", "in {198.18.4.0/22}"}, {"2001:db8:1::/64", "in {2001:db8:1::/64}"},
  };
  for (const Row& row : rows) {
    CHECK(text_of(floods_in({.parts = {{"users", 400}, {"udp-1240", 1600}},
                             .victim = to_prefix(row.victim).value_or(Prefix{}),
                             .vlans = row.vlans})) ==
          "UDP flood: ip.dst " + row.test + " and ip.proto == \"udp\" and ip.len == 1240");
  }
}

TEST_CASE("every vector of a flood is found, largest first") {
  const auto vectors =
      floods_in({{{"users", 1000}, {"syn", 1500}, {"ntp", 700}, {"memcached", 300}}});
  REQUIRE(vectors.size() == 3);
  CHECK(vectors[0].name == "SYN flood");
  CHECK(vectors[1].name == "NTP reflection");
  CHECK(vectors[2].name == "Memcached reflection");
}

TEST_CASE("two flooded hosts get a rule each, and their neighbours none") {
  Sampler sampler({});
  for (const char* victim : {"203.0.113.7", "203.0.113.200"}) {
    send_to(sampler, {.parts = {{"rst", 500}}, .victim = Prefix::of(testing::address(victim), 32)});
  }
  const auto vectors = findings_in(samples_from(sampler), {}, {});
  REQUIRE(vectors.size() == 2);
  CHECK(vectors[0].victim == "203.0.113.7");
  CHECK(vectors[1].victim == "203.0.113.200");
}

TEST_CASE("what cannot be told from users is challenged, with the reason") {
  struct Row {
    Traffic traffic;
    std::string reason;
  };
  const Row rows[] = {
      {{{{"users", 1500}, {"udp-noise", 1500}}}, "no field separates it from users"},
      {{{{"users", 1500}, {"syn-lookalike", 1500}}}, "no field separates it from users"},
      {{{{"syn-lookalike", 1000}}}, "no user was seen to tell it from"},
      {{{{"dns-queries", 1500}}}, "no user was seen to tell it from"},
  };
  for (const Row& row : rows) {
    const auto vectors = floods_in(row.traffic);
    CAPTURE(text_of(vectors));
    REQUIRE(vectors.size() == 1);
    CHECK(vectors[0].challenges);
    CHECK(vectors[0].reason == row.reason);
  }
}

TEST_CASE("a baseline is spared, also when the capture holds no user") {
  const std::vector<Sample> flood = samples_of({{{"udp-noise", 1500}}});
  const auto vectors = findings_in(flood, samples_of({{{"users", 1500}}}), {});
  REQUIRE(vectors.size() == 1);
  CHECK(vectors[0].evidence.clients.share_hit() > 0.1);
  CHECK(vectors[0].challenges);
}

TEST_CASE("more of what the baseline holds is no flood") {
  const std::vector<Sample> busy = samples_of({{{"dns-queries", 2000}}});
  CHECK(findings_in(busy, {}, {}).size() == 1);
  CHECK(findings_in(busy, samples_of({{{"dns-queries", 200}}}), {}).empty());
}

TEST_CASE("path-MTU messages are never matched") {
  for (const char* victim : {"203.0.113.7", "2001:db8:1::7"}) {
    Traffic traffic{{{"users", 200}, {"path-mtu", 1000}}, to_prefix(victim).value_or(Prefix{})};
    CHECK(floods_in(traffic).empty());
    traffic.parts.push_back({"icmp-unreachable", 1000});
    const auto vectors = floods_in(traffic);
    CHECK(vectors.size() == 1);
    CHECK(share_matched(vectors, unseen(traffic, "path-mtu", 100)) == 0);
  }
}

TEST_CASE("the victim's own answers in a two-way capture are no flood") {
  for (const char* kind : {"syn", "icmp"}) {
    Sampler sampler({});
    testing::generate({{{kind, 2000}}}, [&](double seconds, PacketSpec spec) {
      spec.source = testing::address("198.51.100.1");
      send_to(sampler, seconds, spec);
      std::swap(spec.source, spec.destination);
      std::swap(spec.source_port, spec.destination_port);
      spec.tcp_flags |= packet::kTcpAck;
      spec.icmp_type = 0;
      send_to(sampler, seconds, spec);
    });
    const auto vectors = findings_in(samples_from(sampler), {}, {});
    REQUIRE(vectors.size() == 1);
    CHECK(vectors[0].victim == "203.0.113.7");
  }
}

TEST_CASE("a download, a call or a crowd of users is no flood, at any rate") {
  using Shape = void (*)(std::uint32_t, testing::Dice&, PacketSpec&);
  const std::pair<std::string, Shape> rows[] = {
      {"TCP download",
       [](std::uint32_t i, testing::Dice& /*dice*/, PacketSpec& spec) {
         spec = {.protocol = 6, .tcp_sequence = i * 1460, .payload = testing::ByteVector(1460)};
       }},
      {"QUIC download",
       [](std::uint32_t /*i*/, testing::Dice& dice, PacketSpec& spec) {
         spec = {.source_port = 443, .destination_port = 50000, .payload = dice.noise(1250)};
         spec.payload[0] = 0x40 | (spec.payload[0] & 0x3f);
       }},
      {"fifty calls",
       [](std::uint32_t i, testing::Dice& dice, PacketSpec& spec) {
         spec = {.source = testing::Dice::host(i % 50, {}), .payload = dice.noise(172)};
         spec.payload[0] = 0x80;
         std::fill_n(&spec.payload[8], 4, i % 50);
       }},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    Sampler sampler({});
    testing::Dice dice(1);
    for (std::uint32_t i = 0; i < 2000; ++i) {
      PacketSpec spec;
      row.second(i, dice, spec);
      send_to(sampler, i / 100e3, spec);
    }
    CHECK(text_of(findings_in(samples_from(sampler), {}, {})).empty());
  }
  CHECK(text_of(floods_in({{{"users", 1e6, 0, 0.005}}})).empty());
}

TEST_CASE("two bursts a day apart are still a flood") {
  CHECK(floods_in({{{"syn", 1000}, {"syn", 1000, 86400}}}).size() == 1);
}

}  // namespace
}  // namespace edgeutils::fpscan
