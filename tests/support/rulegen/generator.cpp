#include "tests/support/rulegen/generator.h"

#include <fmt/core.h>

#include "common/document/json.h"
#include "common/rules/write.h"

namespace edgeutils::testing {

std::string RuleGenerator::expression(int depth) {
  if (depth == 0 || one_in(5)) return (one_in(6) ? pick({"not ", "!"}) : "") + comparison();
  const char* connective =
      pick({" and ", " and ", " and ", " && ", " or ", " || ", " xor ", " and not "});
  std::string text = expression(depth - 1) + connective;
  text += expression(depth - 1);
  return '(' + text + ')';
}

std::string RuleGenerator::filter(int depth) {
  if (depth > 0) {
    std::string text = filter(depth - 1) + pick({" and ", " and ", " and ", " or ", " and not "});
    return '(' + text + filter(depth - 1) + ')';
  }
  const std::string side = pick({"src ", "dst ", ""});
  switch (random_() % 5) {
    case 0: return side + "host " + to_string(any_address(one_in(3)));
    case 1: return side + pick({"net 192.0.2.128/25", "net 203.0.112.0/20", "net 2001:db8::/65"});
    case 2:
      return pick({"udp ", "tcp ", ""}) + side + pick({"port 53", "port 123", "portrange 54-443"});
    default:
      return pick({"udp[8:4] = 0x1700032a", "udp[8:2] > 0x1700", "udp[9] = 0",
                   "udp[8:4] & 0xdf00ffff = 0x1700032a", "udp[8:2] & 0xff0f <= 0x1700",
                   "ip6[48:2] = 0x1700", "tcp[13] & 0x12 = 2", "ip[8] >= 64", "ip[2:2] < 49",
                   "ether[12:2] = 0x8100", "udp", "greater 70", "udp[udp[8] - 15] = 0x17",
                   "icmp[0] = 8", "ip[(ip[0] & 15) * 4 + 2:2] = 53"});
  }
}

std::string RuleGenerator::ruleset(const std::string& name, int rules, int depth) {
  std::vector<document::Value> items;
  for (int i = 0; i < rules; ++i) {
    const char* action = pick({"block", "block", "block", "block", "skip", "log"});
    items.push_back(rules::rule_document(fmt::format("r{}", i), action, expression(depth)));
  }
  return document::to_json(rules::ruleset_document(name, std::move(items)));
}

std::string RuleGenerator::comparison() {
  if (features_.slices && features_.dns && one_in(8)) return dns_comparison();
  if (features_.slices && one_in(4)) return slice_comparison();
  if (features_.rare_fields && one_in(4)) return rare_comparison();
  switch (random_() % 9) {
    case 0:
    case 1: return address_comparison();
    case 2:
    case 3:
      return number_comparison(pick({"tcp.srcport", "tcp.dstport", "udp.srcport", "udp.dstport"}),
                               {0, 53, 123, 443, 65535});
    case 4: return number_comparison("ip.len", {28, 40, 48, 60, 68, 128});
    case 5:
      return number_comparison(pick({"icmp.type", "icmp.code", "icmpv6.type"}), {0, 3, 8, 135});
    case 6: return fmt::format("tcp.flags == {}", pick({"0x02", "0x12", "16"}));
    case 7: return pick({"tcp.flags.syn", "tcp.flags.ack == 0", "ip.fragmented", "tcp", "udp"});
    default:
      return pick({R"(ip.proto == "udp")", R"(ip.proto ne "tcp")", R"(ip.proto in {"gre" 1 58})",
                   "ip.version == 4", "ip.version > 4"});
  }
}

std::string RuleGenerator::number_comparison(const std::string& subject,
                                             std::initializer_list<std::int64_t> values) {
  const std::int64_t a = pick(values);
  const std::int64_t b = pick(values);
  const std::int64_t c = pick(values);
  if (one_in(4))
    return fmt::format("{} in {{{}..{} {}}}", subject, std::min(a, b), std::max(a, b), c);
  return fmt::format("{} {} {}", subject, pick({"==", "==", "eq", "!=", "<", "<=", ">", "ge"}), a);
}

std::string RuleGenerator::address_comparison() {
  const char* field = pick({"ip.src", "ip.dst"});
  if (one_in(2)) {
    const std::string host = to_string(any_address(one_in(3)));
    return fmt::format("{} {} {}", field, pick({"==", "==", "!=", "<", ">="}), host);
  }
  std::string members;
  for (int count = pick({1, 1, 2, 3}); count > 0; --count) {
    members += pick({"192.0.2.0/24 ", "192.0.2.128/25 ", "203.0.113.7 ", "192.0.2.2..203.0.113.7 ",
                     "0.0.0.0/0 ", "2001:db8::/32 ", "2001:db8::/65 ", "2001:db8::1 ",
                     "2001:db8::2..2001:db8::9 "});
  }
  return fmt::format("{} in {{{}}}", field, members);
}

std::string RuleGenerator::slice_comparison() {
  const char* payload = pick({"udp.payload", "udp.payload", "tcp.payload"});
  switch (random_() % 4) {
    case 0: {
      const char* test =
          pick({"[0:4] == 17:00:03:2a", "[0] == 0x17", "[1:3] != 00:03:2a", "[0] & 0x80",
                "[0:7] == 17:00:03:2a:ff:00:01", "[2-3] in {03:2a ff:ff}", "[40] == 00",
                "[1:3] & 0xff00ff == 42", ""});
      return std::string(payload) + test;
    }
    case 1: {
      const int start = pick({0, 3, 8, 13, 64, 67, 72, 160});
      const int end = start + pick({1, 4, 8, 16, 20, 24, 32});
      const char* header = pick({"ip", "tcp", "udp", "udp", "icmp", "icmpv6"});
      return number_comparison(fmt::format("bit_slice({}, {}, {})", header, start, end),
                               {0, 1, 4, 0x17, 53, 0x1700, 0x170003, 0x1700032a, 0xb8001957});
    }
    case 2: return number_comparison("ip.opt.type", {1, 7, 148});
    default:
      return pick({"udp[2:2] == 00:35", "tcp[13] == 02", "ip[8] == 40", "icmp[4:4] != 00:00:00:00",
                   "tcp.options", "tcp.options == 02:04:05:b4", "tcp.options[0:2] == 01:01",
                   "tcp.options[4] & 0x01"});
  }
}

std::string RuleGenerator::rare_comparison() {
  switch (random_() % 8) {
    case 0: return number_comparison("ip.ttl", {0, 1, 64, 255});
    case 1: return number_comparison("ip.id", {0, 54321});
    case 2: return number_comparison("ip.frag_offset", {0, 1, 185});
    case 3: return number_comparison(pick({"ip.hdr_len", "tcp.hdr_len"}), {20, 24, 32, 40});
    case 4:
      return number_comparison(pick({"tcp.seq_raw", "tcp.ack_raw"}), {0, 0x80000000, 0xffffffff});
    case 5: return number_comparison(pick({"tcp.window_size_value", "udp.length"}), {8, 16, 65535});
    case 6:
      return number_comparison(pick({"tcp.flags & 0x12", "ip.len & 0x0c", "ip.proto & 3"}),
                               {0, 2, 8});
    default: return pick({"ip.flags.df", "ip.flags.df == 0", "ip.flags.mf", "tcp.flags & 0x05"});
  }
}

std::string RuleGenerator::dns_comparison() {
  if (features_.dns_labels == 0 || one_in(3)) {
    return pick({"dns", "dns.id == 0x1700", "dns.flags & 0x8100 == 0x0100", "dns.flags.response",
                 "dns.flags.opcode in {0 5}", "dns.flags.rcode > 2", "dns.count.queries == 1",
                 "dns.count.answers != 0", "dns[12] == 03", R"(dns.qry.name == "www.example.com")",
                 R"(lower(dns.qry.name) in {"example.com" "<root>" "Example.com"})"});
  }
  if (one_in(2)) {
    return number_comparison(
        pick({"dns.qry.type", "dns.qry.class", "dns.qry.name.len", "dns.count.labels"}),
        {0, 1, 3, 15, 123});
  }
  return pick({R"(dns.qry.name wildcard "*.example.COM")",
               R"(ends_with(dns.qry.name, "ample.com"))",
               R"(ends_with(lower(dns.qry.name), "example.com"))",
               R"(ends_with(upper(dns.qry.name), ".COM"))", R"(dns.qry.name strict wildcard "*t>")",
               R"(dns.qry.name != "example.com")"});
}

ByteVector RuleGenerator::dns_message() {
  ByteVector bytes =
      hex_bytes(pick({"1700 0100 0001 0000 0000 0000", "1700 0100 0001 0000 0000 0000",
                      "0001 a983 0002 0001 0000 0000", "1700 0100 0000 0000 0000 0000"}));
  const auto add_label = [&](std::string_view label) {
    bytes.push_back(static_cast<std::uint8_t>(label.size()));
    bytes.insert(bytes.end(), label.begin(), label.end());
  };
  // With the zone, 121 labels of one character make the longest name.
  const int more =
      std::clamp(pick({0, 0, 1, 1, 2, 121, 122}), 0, std::max(features_.dns_labels - 2, 0));
  for (int i = 0; i < more; ++i) add_label(more > 2 ? "a" : pick({"www", "www", "a.b", "x"}));
  if (!one_in(8)) {
    add_label(pick(
        {"example", "example", "example", "eXample", "badexample", "a.example", "a\7example"}));
    add_label(pick({"com", "com", "com", "COM", "org"}));
  }
  const ByteVector end = hex_bytes(
      pick({"00 0001 0001", "00 007b 0003", "00 000f 0001 00", "00 0001", "00", "c00c 0001 0001"}));
  bytes.insert(bytes.end(), end.begin(), end.end());
  return bytes;
}

IpAddress RuleGenerator::any_address(bool v6) {
  if (!v6) return address(pick({"192.0.2.1", "192.0.2.200", "203.0.113.7", "203.0.113.8"}));
  return address(pick({"2001:db8::1", "2001:db8::9", "2001:db8:0:0:8000::", "2001:db9::1"}));
}

PacketSpec RuleGenerator::spec() {
  const bool v6 = one_in(3);
  PacketSpec spec{.source = any_address(v6), .destination = any_address(v6)};
  spec.protocol = pick({6, 6, 6, 17, 17, 17, v6 ? 58 : 1, 47});
  spec.source_port = pick({0, 53, 123, 40000, 65535});
  spec.destination_port = pick({53, 54, 443, 442});
  spec.ttl = pick({1, 64, 255});
  spec.tcp_flags = pick({0x02, 0x12, 0x10, 0x04, 0xd8});
  spec.tcp_sequence = pick({0U, 0x80000000U, 0xffffffffU});
  spec.tcp_acknowledgement = pick({0U, 0x80000001U});
  spec.tcp_window = pick({16, 65535});
  spec.tcp_options = ByteVector(pick({0, 0, 4, 12}), 1);
  if (one_in(8)) spec.tcp_options = hex_bytes("020405b4");
  spec.icmp_type = pick({0, 3, 8, 135});
  spec.icmp_code = pick({0, 3});
  spec.ip_id = pick({0, 54321});
  spec.dont_fragment = one_in(2);
  spec.payload = hex_bytes(pick({"1700032aff0001", "1700032aff0002", "ff00ffff", "0035003500"}));
  spec.payload.resize(pick({0, 1, 3, 4, 7, 8, 20, 100}));
  if (features_.dns && spec.protocol == 17 && one_in(2)) {
    spec.payload = dns_message();
    if (one_in(2)) spec.destination_port = 53;
  }
  if (!v6 && one_in(5)) spec.ip_options = {pick<std::uint8_t>({1, 148}), 4, 0, 0};
  if ((!v6 || features_.extension_headers) && one_in(4)) {
    spec.fragment_offset = pick({0, 1, 185});
    spec.more_fragments = spec.fragment_offset == 0 || one_in(2);
  }
  if (v6 && features_.extension_headers && one_in(3)) {
    spec.extension_headers = ByteVector(pick({1, 1, 2, features_.damage ? 7 : 3, 5}), 60);
  }
  if (features_.vlans && one_in(4)) spec.vlans.resize(pick({1, 1, 2, 4, 5}), 100);
  return spec;
}

ByteVector RuleGenerator::frame() {
  ByteVector bytes = build_frame(spec());
  if (one_in(40)) bytes[13] = 0x06;  // ARP, or else no known protocol.
  if (features_.damage && one_in(8)) {
    const std::size_t at = 12 + random_() % std::min<std::size_t>(60, bytes.size() - 12);
    bytes[at] = static_cast<std::uint8_t>(random_());
  }
  if (features_.damage && one_in(8)) bytes.resize(14 + random_() % (bytes.size() - 13));
  return bytes;
}

}  // namespace edgeutils::testing
