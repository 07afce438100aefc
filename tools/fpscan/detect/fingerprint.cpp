#include "tools/fpscan/detect/fingerprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/base/text.h"

namespace edgeutils::fpscan {
namespace {

// ICMP, IGMP, IP in IP, TCP, UDP, IPv6 in IP, GRE, ESP, AH, ICMPv6, OSPF, VRRP and SCTP.
constexpr std::array<std::uint8_t, 13> kEverydayProtocols = {1,  2,  4,  6,  17,  41, 47,
                                                             50, 51, 58, 89, 112, 132};

int payload_offset(Field field) {
  constexpr std::array<int, 5> kOffsets = {0, 2, 4, 8, 12};
  return kOffsets[static_cast<int>(field) - static_cast<int>(Field::payload0)];
}

std::string protocol_word(std::uint8_t protocol) {
  switch (protocol) {
    case packet::kProtocolIcmp: return "icmp";
    case packet::kProtocolTcp: return "tcp";
    case packet::kProtocolUdp: return "udp";
    case packet::kProtocolGre: return "gre";
    case packet::kProtocolIcmpv6: return "icmpv6";
    default: return "";
  }
}

std::string field_name(Field field, const std::string& protocol) {
  switch (field) {
    case Field::fragmented: return "ip.fragmented";
    case Field::tcp_flags: return "tcp.flags";
    case Field::icmp_type: return protocol + ".type";
    case Field::icmp_code: return protocol + ".code";
    case Field::source_port: return protocol + ".srcport";
    case Field::destination_port: return protocol + ".dstport";
    case Field::length: return "ip.len";
    case Field::tcp_header_length: return "tcp.hdr_len";
    case Field::tcp_window: return "tcp.window_size_value";
    case Field::tcp_sequence: return "tcp.seq_raw";
    case Field::ip_id: return "ip.id";
    case Field::dont_fragment: return "ip.flags.df";
    case Field::ttl: return "ip.ttl";
    default: return fmt::format("{}.payload[{}:4]", protocol, payload_offset(field));
  }
}

std::string value_text(Field field, std::uint32_t value) {
  if (field == Field::tcp_flags) return fmt::format("0x{:02x}", value);
  if (!is_payload(field)) return std::to_string(value);
  return fmt::format("{:02x}:{:02x}:{:02x}:{:02x}", value >> 24, value >> 16 & 0xff,
                     value >> 8 & 0xff, value & 0xff);
}

std::string one_of(const std::string& name, const std::vector<std::string>& values) {
  if (values.size() == 1) return name + " == " + values[0];
  return name + " in {" + join(values, " ") + "}";
}

std::string condition_text(const Condition& condition, const std::string& protocol) {
  const std::string name = field_name(condition.field, protocol);
  if (condition.field == Field::fragmented || condition.field == Field::dont_fragment) {
    return (condition.values[0] != 0 ? "" : "not ") + name;
  }
  if (condition.is_range) {
    return fmt::format("{} in {{{}..{}}}", name, condition.values[0], condition.values[1]);
  }
  std::vector<std::string> values;
  values.reserve(condition.values.size());
  for (const std::uint32_t value : condition.values) {
    values.push_back(value_text(condition.field, value));
  }
  return one_of(name, values);
}

std::string addresses_text(const std::string& name, const std::vector<Prefix>& prefixes) {
  std::vector<std::string> values;
  values.reserve(prefixes.size());
  for (const Prefix& prefix : prefixes) values.push_back(to_string(prefix));
  return prefixes[0].is_host() ? one_of(name, values) : name + " in {" + join(values, " ") + "}";
}

std::string protocol_text(std::optional<std::uint8_t> protocol) {
  if (!protocol) {
    std::vector<std::string> numbers;
    numbers.reserve(kEverydayProtocols.size());
    for (const int each : kEverydayProtocols) numbers.push_back(std::to_string(each));
    return "not " + one_of("ip.proto", numbers);
  }
  const std::string word = protocol_word(*protocol);
  return "ip.proto == " + (word.empty() ? std::to_string(*protocol) : '"' + word + '"');
}

// Empty if the other conditions already rule such messages out.
std::string path_mtu_exception(const Fingerprint& fingerprint) {
  const auto may_be = [&](Field field, std::uint32_t value) {
    const Condition* condition = fingerprint.find(field);
    return condition == nullptr || condition->accepts(value);
  };
  if (fingerprint.protocol == packet::kProtocolIcmp && may_be(Field::icmp_type, 3) &&
      may_be(Field::icmp_code, 4)) {
    return "not (icmp.type == 3 and icmp.code == 4)";
  }
  const bool too_big =
      fingerprint.protocol == packet::kProtocolIcmpv6 && may_be(Field::icmp_type, 2);
  return too_big ? "not icmpv6.type == 2" : "";
}

}  // namespace

bool is_everyday_protocol(std::uint8_t protocol) {
  return std::binary_search(kEverydayProtocols.begin(), kEverydayProtocols.end(), protocol);
}

std::optional<std::uint32_t> value_of(const Sample& sample, Field field) {
  const auto when = [](bool present, std::uint32_t value) {
    return present ? std::optional(value) : std::nullopt;
  };
  const bool has_ports = sample.is_tcp() || sample.is_udp();
  switch (field) {
    case Field::fragmented: return sample.fragmented ? 1 : 0;
    case Field::tcp_flags: return when(sample.is_tcp(), sample.tcp_flags);
    case Field::icmp_type: return when(sample.is_icmp(), sample.icmp_type);
    case Field::icmp_code: return when(sample.is_icmp(), sample.icmp_code);
    case Field::source_port: return when(has_ports, sample.source_port);
    case Field::destination_port: return when(has_ports, sample.destination_port);
    case Field::length: return sample.length;
    case Field::tcp_header_length: return when(sample.is_tcp(), sample.tcp_header_length);
    case Field::tcp_window: return when(sample.is_tcp(), sample.tcp_window);
    case Field::tcp_sequence: return when(sample.is_tcp(), sample.tcp_sequence);
    case Field::ip_id: return when(!sample.source.is_v6, sample.ip_id);
    case Field::dont_fragment: return when(!sample.source.is_v6, sample.dont_fragment ? 1 : 0);
    case Field::ttl: return sample.ttl;
    default:
      const int offset = payload_offset(field);
      return when(has_ports && offset + 4 <= sample.head_size, sample.word_at(offset));
  }
}

const Condition* Fingerprint::find(Field field) const {
  for (const Condition& condition : conditions) {
    if (condition.field == field) return &condition;
  }
  return nullptr;
}

std::optional<std::uint32_t> Fingerprint::exactly(Field field) const {
  const Condition* condition = find(field);
  if (condition == nullptr || condition->values.size() != 1) return std::nullopt;
  return condition->values[0];
}

void Fingerprint::set(Condition condition) {
  std::erase_if(conditions, [&](const Condition& each) { return each.field == condition.field; });
  const auto after = std::find_if(conditions.begin(), conditions.end(), [&](const Condition& each) {
    return each.field > condition.field;
  });
  conditions.insert(after, std::move(condition));
}

bool Fingerprint::matches(const Sample& sample) const {
  if (protocol ? sample.protocol != *protocol : is_everyday_protocol(sample.protocol)) return false;
  for (const Condition& condition : conditions) {
    const auto value = value_of(sample, condition.field);
    if (!value || !condition.accepts(*value)) return false;
  }
  const auto holds_source = [&](const Prefix& prefix) { return prefix.contains(sample.source); };
  return victim.contains(sample.destination) && !sample.is_path_mtu_message() &&
         (sources.empty() || std::any_of(sources.begin(), sources.end(), holds_source));
}

std::string Fingerprint::expression() const {
  std::vector<std::string> terms = {addresses_text("ip.dst", {victim}), protocol_text(protocol)};
  for (const Condition& condition : conditions) {
    terms.push_back(condition_text(condition, protocol_word(protocol.value_or(0))));
  }
  if (!sources.empty()) terms.push_back(addresses_text("ip.src", sources));
  if (std::string exception = path_mtu_exception(*this); !exception.empty()) {
    terms.push_back(std::move(exception));
  }
  return join(terms, " and ");
}

}  // namespace edgeutils::fpscan
