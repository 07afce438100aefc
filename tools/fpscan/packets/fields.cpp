#include "tools/fpscan/packets/fields.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/fpscan/packets/kinds.h"

namespace edgeutils::fpscan::packets {
namespace {

using Reading = MinedField::Reading;
using enum rules::PacketField;

constexpr int kOptionBytes = 20;
constexpr int kPayloadBytes = 64;
constexpr int kLongestZone = 4;  // In labels.

// ICMP, IGMP, IP in IP, TCP, UDP, IPv6 in IP, GRE, ESP, AH, ICMPv6, OSPF, VRRP and SCTP.
constexpr std::array<std::uint8_t, 13> kEverydayProtocols = {1,  2,  4,  6,  17,  41, 47,
                                                             50, 51, 58, 89, 112, 132};

// These come first in a rule. Any other number of the table follows them.
constexpr std::array kLeadingFields = {
    ip_proto,    ip_fragmented, tcp_flags,   icmp_type,   icmp_code, icmpv6_type, icmpv6_code,
    tcp_srcport, udp_srcport,   tcp_dstport, udp_dstport, ip_len,    tcp_hdr_len};

// These only repeat other fields, or would name a length where a rule should name a zone.
constexpr std::array kUnminedFields = {ip_version, ip_frag_offset, ip_flags_mf, udp_length};

bool is_mined(const rules::FieldRow& row) {
  const bool of_dns = row.header == rules::Header::dns || row.header == rules::Header::dns_question;
  return row.is_number() && (!of_dns || row.field == dns_qry_type) &&
         !rules::bits_holding(row.field) && std::ranges::count(kUnminedFields, row.field) == 0;
}

Field use_of(const MinedField& field) {
  switch (field.reading) {
    case Reading::dns_suffix:
      return {.length = 1.0 / (1 + (field.at == 0 ? kLongestZone : field.at))};
    case Reading::option_byte:
    case Reading::payload_byte: return {.follows = field.at > 0};
    case Reading::short_length: return {.length = 3};
    case Reading::source: return {.most_values = 32, .length = 8};
    default: break;
  }
  switch (field.base) {
    case tcp_flags: return {.most_values = 2, .is_basic = true};
    case icmp_code:
    case icmpv6_code: return {.is_basic = true};
    case ip_len: return {.most_values = 4, .has_ranges = true, .length = 1.5};
    case tcp_srcport:
    case tcp_window_size_value: return {.most_values = 4};
    case ip_ttl:
    case ip_id: return {.length = 4};
    default: return {};
  }
}

std::string one_of(std::string_view name, const std::vector<std::string>& values) {
  if (values.size() == 1) return fmt::format("{} == {}", name, values[0]);
  return fmt::format("{} in {{{}}}", name, join(values, " "));
}

std::string number_text(const rules::FieldRow& row, Value value) {
  if (row.form == rules::Form::bits) return fmt::format("0x{:02x}", value);
  if (row.field != ip_proto) return std::to_string(value);
  switch (value) {
    case packet::kProtocolIcmp: return R"("icmp")";
    case packet::kProtocolTcp: return R"("tcp")";
    case packet::kProtocolUdp: return R"("udp")";
    case packet::kProtocolGre: return R"("gre")";
    case packet::kProtocolIcmpv6: return R"("icmpv6")";
    default: return std::to_string(value);
  }
}

std::string number_term(const rules::FieldRow& row, const Condition& condition) {
  if (row.form == rules::Form::flag) {
    return fmt::format("{}{}", condition.values[0] != 0 ? "" : "not ", row.name);
  }
  if (condition.is_range) {
    return fmt::format("{} in {{{}..{}}}", row.name, condition.values[0],
                       std::min<Value>(condition.values[1], row.largest()));
  }
  std::vector<std::string> values;
  for (const Value value : condition.values) values.push_back(number_text(row, value));
  return one_of(row.name, values);
}

Rows::const_iterator find_member(const Rows& members, const MinedField& field, Value value) {
  return std::ranges::find_if(
      members, [&](auto* row) { return read_field(field, sample_of(*row)) == value; });
}

// For a condition of one value, which the members meet.
const Sample& member_with(const Rows& members, const MinedField& field, Value value) {
  return sample_of(**find_member(members, field, value));
}

std::string dns_term(const Sample& sample, std::size_t labels) {
  const auto question = packet::dns_question(packet::dns_message(sample.view()));
  const std::string name = to_lower(question.value_or(packet::DnsQuestion{}).text());
  if (labels == 0) return fmt::format(R"(lower(dns.qry.name) == "{}")", name);
  std::size_t dot = name.size();
  for (; labels > 0; --labels) dot = name.rfind('.', dot - 1);
  return fmt::format(R"(dns.qry.name wildcard "*{}")", name.substr(dot));
}

// Takes from `rest` the conditions on neighbouring bytes.
std::string slice_term(std::span<const Condition>& rest, const Sample& sample) {
  const MinedField& first = mined_fields()[rest[0].field];
  std::vector<std::string> bytes;
  for (const std::size_t start = rest[0].field;
       !rest.empty() && rest[0].field == start + bytes.size() &&
       mined_fields()[rest[0].field].reading == first.reading;
       rest = rest.subspan(1)) {
    bytes.push_back(fmt::format("{:02x}", rest[0].values[0]));
  }
  const bool is_icmp = sample.layout.has_icmp();
  const rules::PacketField base = first.reading == Reading::option_byte ? tcp_options
                                  : sample.is_tcp()                     ? tcp_payload
                                  : sample.is_udp()                     ? udp_payload
                                  : sample.source.is_v6                 ? icmpv6
                                                                        : icmp;
  return fmt::format("{}[{}:{}] == {}", rules::row_of(base).name, first.at + (is_icmp ? 4 : 0),
                     bytes.size(),
                     bytes.size() == 1 ? R"("\x)" + bytes[0] + '"' : join(bytes, ":"));
}

std::string take_term(std::span<const Condition>& rest, const Rows& members) {
  const Condition& condition = rest[0];
  const MinedField& field = mined_fields()[condition.field];
  if (field.reading == Reading::option_byte || field.reading == Reading::payload_byte) {
    return slice_term(rest, member_with(members, field, condition.values[0]));
  }
  rest = rest.subspan(1);
  std::vector<std::string> values;
  switch (field.reading) {
    case Reading::odd_protocol:
      for (const int each : kEverydayProtocols) values.push_back(std::to_string(each));
      return "not " + one_of("ip.proto", values);
    case Reading::short_length: return fmt::format("ip.len <= {}", kPaddedLength);
    case Reading::dns_suffix:
      return dns_term(member_with(members, field, condition.values[0]), field.at);
    case Reading::source:
      // A listed sender whose packets all fail another condition is no member, and is left out.
      for (const Value value : condition.values) {
        const auto member = find_member(members, field, value);
        if (member != members.end()) values.push_back(to_string((*member)->source));
      }
      std::ranges::sort(values);
      return one_of("ip.src", values);
    default: return number_term(rules::row_of(field.base), condition);
  }
}

// Empty if the pattern already rules such messages out.
std::string path_mtu_exception(const Pattern& pattern, bool is_v6) {
  const auto may_be = [&](rules::PacketField field, Value value) {
    const Condition* condition = condition_on(pattern, field);
    return condition == nullptr || condition->accepts(value);
  };
  const auto is_odd_protocol = [](const Condition& condition) {
    return mined_fields()[condition.field].reading == Reading::odd_protocol;
  };
  if (!may_be(ip_proto, is_v6 ? packet::kProtocolIcmpv6 : packet::kProtocolIcmp) ||
      std::ranges::any_of(pattern, is_odd_protocol)) {
    return "";
  }
  if (is_v6) return may_be(icmpv6_type, 2) ? "not icmpv6.type == 2" : "";
  return may_be(icmp_type, 3) && may_be(icmp_code, 4) ? "not (icmp.type == 3 and icmp.code == 4)"
                                                      : "";
}

}  // namespace

const std::vector<MinedField>& mined_fields() {
  static const std::vector<MinedField> all = [] {
    std::vector<MinedField> fields = {{Reading::odd_protocol, ip_proto}};
    for (const rules::PacketField each : kLeadingFields) fields.push_back({Reading::number, each});
    fields.push_back({Reading::short_length, ip_len});
    for (const rules::FieldRow& row : rules::kFieldTable) {
      if (is_mined(row) && std::ranges::count(kLeadingFields, row.field) == 0) {
        fields.push_back({Reading::number, row.field});
      }
    }
    const auto add_each = [&](Reading reading, rules::PacketField base, std::uint8_t first,
                              std::uint8_t end) {
      for (std::uint8_t at = first; at < end; ++at) fields.push_back({reading, base, at});
    };
    add_each(Reading::dns_suffix, dns_qry_name, 0, 1);
    add_each(Reading::dns_suffix, dns_qry_name, 2, kLongestZone + 1);
    add_each(Reading::option_byte, tcp_options, 0, kOptionBytes);
    add_each(Reading::payload_byte, udp_payload, 0, kPayloadBytes);
    fields.push_back({Reading::source, ip_src});
    return fields;
  }();
  return all;
}

std::vector<Field> field_uses(rules::Target target, int ip_version) {
  std::vector<Field> uses;
  for (const MinedField& field : mined_fields()) {
    const bool usable = rules::can_express(target, field.base, ip_version);
    uses.push_back(usable ? use_of(field) : Field{.most_values = 0});
  }
  return uses;
}

Value read_field(const MinedField& field, const Sample& sample) {
  switch (field.reading) {
    case Reading::payload_byte:
      return sample.layout.transport != packet::Transport::none &&
                     field.at < sample.payload().size()
                 ? sample.payload()[field.at]
                 : kAbsent;
    case Reading::option_byte: {
      const std::size_t at = sample.layout.transport_offset + 20 + field.at;
      return sample.is_tcp() && at < sample.payload_offset ? sample.bytes[at] : kAbsent;
    }
    case Reading::odd_protocol:
      return std::ranges::binary_search(kEverydayProtocols, sample.layout.protocol) ? kAbsent : 1;
    case Reading::short_length: return sample.view().ip_length() <= kPaddedLength ? 1 : kAbsent;
    case Reading::dns_suffix: return sample.is_udp() ? dns_suffix(sample, field.at) : kAbsent;
    case Reading::source: return sample.sender >> 1;
    case Reading::number: break;
  }
  if (!sample.has(field.base)) return kAbsent;
  if (field.base == ip_fragmented) return sample.layout.fragmented ? 1 : kAbsent;
  const auto number = rules::read_number(rules::row_of(field.base), sample.view());
  return number ? Value{*number} : kAbsent;
}

const Condition* condition_on(const Pattern& pattern, rules::PacketField field) {
  const auto found = std::ranges::find_if(pattern, [&](const Condition& condition) {
    const MinedField& mined = mined_fields()[condition.field];
    return mined.reading == Reading::number && mined.base == field;
  });
  return found == pattern.end() ? nullptr : &*found;
}

std::optional<Value> exact_value(const Pattern& pattern, rules::PacketField field) {
  const Condition* condition = condition_on(pattern, field);
  if (condition == nullptr || condition->values.size() != 1) return std::nullopt;
  return condition->values[0];
}

std::string expression_of(const Prefix& victim, const Pattern& pattern, const Rows& members) {
  std::vector<std::string> terms = {victim.is_host() ? "ip.dst == " + to_string(victim)
                                                     : "ip.dst in {" + to_string(victim) + "}"};
  for (std::span rest(pattern); !rest.empty();) terms.push_back(take_term(rest, members));
  if (std::string exception = path_mtu_exception(pattern, victim.address.is_v6);
      !exception.empty()) {
    terms.push_back(std::move(exception));
  }
  return join(terms, " and ");
}

}  // namespace edgeutils::fpscan::packets
