#include "common/rules/field_table.h"

#include "common/rules/lower.h"
#include "common/rules/packet_subject.h"
#include "tests/support/rulegen/generator.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::rules {
namespace {

TEST_CASE("each row of the field table reads what the evaluator reads") {
  testing::RuleGenerator generator(1);
  std::map<std::string_view, int> present;
  for (int i = 0; i < 5000; ++i) {
    const testing::ByteVector frame = generator.frame();
    const packet::View view = packet::decode(frame);
    for (const FieldRow& row : kFieldTable) {
      if (!row.is_number()) continue;
      const auto number = read_number(row, view);
      present[row.name] += number ? 1 : 0;
      if (number == packet_number(view, row.field) && number.value_or(0) <= row.largest()) continue;
      FAIL("frame ", i, " differs in ", row.name);
    }
  }
  for (const auto& field : present) CHECK_MESSAGE(field.second > 0, field.first);
}

bool matches_udp(const std::string& expression, std::string_view payload, std::uint16_t port = 53) {
  const testing::ByteVector frame = testing::build_frame({.protocol = packet::kProtocolUdp,
                                                          .destination_port = port,
                                                          .payload = testing::hex_bytes(payload)});
  PacketSubject subject;
  subject.reset({frame, 0, static_cast<std::uint32_t>(frame.size())});
  return subject.matches(packet_expression(expression, "test"));
}

TEST_CASE("the DNS fields mean what they do in Wireshark") {
  const std::string header = "abcd 0100 0001 0000 0000 0000";
  const std::string query = header + "03774f77 026578 036f7267 00 00ff 0001";  // wOw.ex.org ANY
  struct Row {
    std::string why, expression, payload;
    bool matches;
  };
  const Row rows[] = {
      {"letter case is kept", R"(dns.qry.name == "wOw.ex.org")", query, true},
      {"a zone", R"(dns.qry.name wildcard "*.EX.org")", query, true},
      {"counts", "dns.qry.name.len == 10 and dns.count.labels == 3", query, true},
      {"a type by name", R"(dns.qry.type == "ANY" and dns.qry.class == 1)", query, true},
      {"the header", "dns.id == 0xabcd and not dns.flags.response", query, true},
      {"the root", R"(dns.qry.name == "<Root>" and dns.qry.name.len == 0)", header + "00", true},
      {"a label with a dot is one label", R"(ends_with(dns.qry.name, ".b"))",
       header + "03612e62 00", false},
      {"a cut name", "dns.count.labels >= 0", header + "03774f", false},
      {"a compressed name", "dns.count.labels >= 0", header + "c00c 0001 0001", false},
      {"a cut header", "dns", "abcd 0100", false},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    CHECK(matches_udp(row.expression, row.payload) == row.matches);
  }
  CHECK_FALSE(matches_udp("dns", query, 5353));
}

TEST_CASE("a test of a DNS name that no packet filter can make is refused with its cause") {
  const std::pair<std::string, const char*> rows[] = {
      {R"(dns.qry.name == "example.com.")", "never ends with a dot"},
      {R"(dns.qry.name contains "example")", "cannot evaluate"},
      {R"(dns.qry.name wildcard "www.*.com")", "cannot evaluate"},
      {R"(starts_with(dns.qry.name, "www."))", "cannot evaluate"},
      {"ends_with(dns.qry.name, \"" + std::string(61, 'a') + ".com\")", "at most 64 characters"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK_THROWS_WITH(lower(packet_expression(row.first, "test"), {}),
                      doctest::Contains(row.second));
  }
}

}  // namespace
}  // namespace edgeutils::rules
