#include "common/base/text.h"
#include "common/expr/print.h"
#include "common/rules/embedded_lists.h"
#include "common/rules/lists.h"
#include "common/rules/lower.h"
#include "common/rules/packet_subject.h"
#include "common/rules/read.h"
#include "common/rules/write.h"
#include "tests/support/packets/builder.h"
#include "tests/support/rulegen/from_json.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::rules {
namespace {

bool packet_matches(const std::string& expression, const testing::PacketSpec& spec) {
  const testing::ByteVector bytes = testing::build_frame(spec);
  PacketSubject packet;
  packet.reset({bytes, 0, static_cast<std::uint32_t>(bytes.size())});
  return packet.matches(packet_expression(expression, "test"));
}

TEST_CASE("a field that the packet lacks compares false, whatever the operator") {
  const testing::PacketSpec udp{.payload = testing::hex_bytes("17 00 03 2a")};
  CHECK_FALSE(
      packet_matches("tcp.dstport != 1 or tcp.flags.syn == 0 or udp.payload[4] != 00", udp));
  CHECK(packet_matches("not tcp.dstport == 443 and udp.payload[0:4] == 17:00:03:2a", udp));
  CHECK(packet_matches("bit_slice(\"udp\", 67, 72) == 23 and ip.len == 32 and udp.length == 12",
                       udp));
  const testing::PacketSpec later{.fragment_offset = 185,
                                  .payload = testing::hex_bytes("0035 0035 0008 0000")};
  CHECK(packet_matches(
      "ip.proto == \"udp\" and ip.fragmented and ip.frag_offset == 185 and not udp", later));
}

TEST_CASE("tags and extension headers hide nothing, and neighbour discovery always passes") {
  testing::PacketSpec spec{.source = testing::address("2001:db8::1"),
                           .destination = testing::address("2001:db8::2"),
                           .extension_headers = {0, 60},
                           .vlans = {1, 2}};
  CHECK(packet_matches("udp.dstport == 443 and ip.len == 64 and ip.version == 6", spec));
  spec.protocol = packet::kProtocolIcmpv6;
  CHECK(packet_matches("true", spec));
  spec.icmp_type = 135;
  CHECK_FALSE(packet_matches("true", spec));
}

TEST_CASE("an enforcer refuses a faulty rule at its place in the file") {
  const std::pair<std::string, std::string> rows[] = {
      {R"({"action":"block","expression":"true","ratelimt":{}})",
       "1:49: error: unknown key 'ratelimt' in a rule"},
      {R"({"action":"drop","expression":"true"})", "1:21: error: unknown action 'drop'"},
      {R"({"expression":"true"})", "1:11: error: the rule has no \"action\""},
      {R"({"action":"block","expression":"true","enabled":"no"})",
       "1:59: error: \"enabled\" must be a boolean, not a string"},
      {R"({"action":"block","expression":"ip.proto == \"udp\" and x"})",
       "1:67: error: unknown field 'x'"},
      {R"({"action":"block","expression":"true","ratelimit":{"period":1}})",
       "1:61: error: a rate limit needs \"requests_per_period\" as a whole number"},
      {R"({"action":"block","expression":"true","exposed_credential_check":{}})",
       "1:49: error: only Cloudflare can apply 'exposed_credential_check'"},
      {R"({"ratelimit":{"requests_to_origin":true,"period":1,"requests_per_period":1},
           "action":"block","expression":"true"})",
       "1:25: error: only Cloudflare can apply 'requests_to_origin'"},
      {R"({"ratelimit":{"mitigation_expression":"ssl","period":1,"requests_per_period":1},
           "action":"block","expression":"true"})",
       "1:25: error: only Cloudflare can apply 'mitigation_expression'"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(testing::error_from([&] {
            testing::ruleset_from_json("{\"rules\":[" + row.first + "]}", "f");
          }) == "f:" + row.second);
  }
  CHECK(testing::error_from([] { testing::ruleset_from_json("{}", "f"); }) ==
        "f:1:1: error: a ruleset needs an array named \"rules\"");
}

TEST_CASE("a packet back end refuses by name what it cannot evaluate") {
  CHECK(testing::error_from([] {
          lower(packet_expression("udp.payload contains \"x\"", ""), "f");
        }) == "f: error: a packet filter cannot evaluate 'udp.payload contains \"x\"'");
  CHECK(testing::error_from([] { packet_expression("ip.src.country == \"GB\"", "--allow"); }) ==
        "--allow:1:1: error: 'ip.src.country' cannot be read from a packet");
}

TEST_CASE("a ruleset of format 1 opens whole") {
  const Ruleset ruleset =
      read_ruleset(document::read_document(testing::fixture_path("rules/ruleset-v1.json")));
  REQUIRE(ruleset.rules.size() == 4);
  CHECK(ruleset.rules[0].action == Action::skip);
  CHECK(ruleset.rules[2].ratelimit->requests_per_period == 1000);
  CHECK(lower_characteristics(ruleset.rules[2])[0].v6_bits == 48);
  CHECK_FALSE(ruleset.rules[3].enabled);
}

TEST_CASE("a rule's identity is what it does, not how it is spelled") {
  const auto identity = [](const std::string& members) {
    return identity_of(
        testing::ruleset_from_json(R"({"rules":[{"action":"block",)" + members + "}]}", "f")
            .rules[0]);
  };
  const std::string plain = identity(R"("expression":"ip.ttl == 1")");
  CHECK(identity(R"-("expression":"(ip.ttl  eq 1)","description":"low")-") == plain);
  CHECK(identity(R"("expression":"ip.ttl == 2")") != plain);
  CHECK(
      identity(R"("expression":"ip.ttl == 1","ratelimit":{"period":1,"requests_per_period":9})") !=
      plain);
}

TEST_CASE("blocklists are read as they are published") {
  const auto entries = [](std::string_view text) {
    std::vector<std::string> ranges;
    const expr::SharedSet set = parse_list(text, "list");
    for (const expr::AddressRange& range : set->addresses) ranges.push_back(to_string(range));
    return join(ranges, " ");
  };
  for (const char* text :
       {"; Title\r\n192.0.2.0/24 ; SBL1\r\n\r\n", "ip,note\n\"192.0.2.0/24\",x",
        "192.0.2.0 - 192.0.2.255", "note,ip\n---\nx,192.0.2.0/24\n",
        "192.0.2.0-192.0.2.127 # a\n192.0.2.128/25", "192.0.2.0\t192.0.2.255\t24\t7",
        "{\"cidr\":\"192.0.2.0/24\",\"sblid\":\"x\"}\n{\"type\":\"metadata\"}"}) {
    CAPTURE(text);
    CHECK(entries(text) == "192.0.2.0/24");
  }
  CHECK(testing::error_from([&] { entries("192.0.2.1\n192.0.2.300"); }) ==
        "list:2: error: '192.0.2.300' is not an address, a prefix or a range");
  CHECK(testing::error_from([&] { entries("# nothing\n"); }) ==
        "list: error: the list has no entries");
  CHECK(parse_list("AS13335\n15169", "list")->contains(13335));
}

TEST_CASE("a list of strings keeps entries that have no letter") {
  const expr::SharedSet paths = parse_list("-----\n/\n/\u00e9\n\u4e2d\n// note", "list");
  CHECK(paths->strings == std::vector<std::string>{"/", "/\u00e9", "\u4e2d"});
}

TEST_CASE("the lists inside a ruleset are taken exactly as written") {
  const auto list = [](const std::string& entries) {
    return embedded_lists(document::parse_json(R"({"lists":{"a":)" + entries + "}}"), "f").at("a");
  };
  CHECK(list(R"(["#1", "", "a # b"])")->strings == std::vector<std::string>{"", "#1", "a # b"});
  CHECK(list(R"(["192.0.2.1-192.0.2.9"])")->contains(testing::address("192.0.2.5")));
  CHECK(list("[80, 443]")->contains(443));
  CHECK(testing::error_from([&] { list(R"(["office", "192.0.2.1"])"); }) ==
        "f:1:16: error: 'office' is not an address, a prefix or a range");
}

}  // namespace
}  // namespace edgeutils::rules
