#include "tools/xdpgen/emit/family.h"

#include "common/packet/view.h"

namespace edgeutils::xdpgen::emit {
namespace {

using rules::Condition;
using rules::PacketField;
using Kind = Condition::Kind;

// `condition` rebuilt with each of its tests replaced.
Condition with_tests(const Condition& condition,
                     const std::function<Condition(const Condition&)>& replacement) {
  std::vector<Condition> parts;
  parts.reserve(condition.children.size());
  for (const Condition& child : condition.children) parts.push_back(with_tests(child, replacement));
  switch (condition.kind) {
    case Kind::all_of: return rules::all_of(std::move(parts));
    case Kind::any_of: return rules::any_of(std::move(parts));
    case Kind::odd_of: return rules::odd_of(std::move(parts));
    case Kind::negation: return rules::negation(std::move(parts.front()));
    default: return replacement(condition);
  }
}

Condition addresses_for_version(Condition test, int version) {
  expr::ValueSet kept;
  for (const expr::AddressRange& range : test.set->addresses) {
    if (range.first.is_v6 == (version == 6)) kept.addresses.push_back(range);
  }
  if (kept.addresses.empty()) return rules::constant(false);
  const Prefix family = Prefix::of(kept.addresses[0].first, 0);
  if (kept.addresses[0] == expr::AddressRange{family.address, family.last()}) {
    return rules::constant(true);
  }
  test.set = expr::share(std::move(kept));
  return test;
}

Condition within_16_bits(const Condition& test) {
  std::vector<expr::IntegerRange> ranges;
  ranges.reserve(test.ranges.size());
  for (const auto& [first, last] : test.ranges) ranges.push_back({first, std::min(last, 65535U)});
  return rules::with_ranges(test, ranges);
}

Condition test_for_version(const Condition& test, int version) {
  if (test.kind == Kind::address) return addresses_for_version(test, version);
  if (protocol_with(test.field) ==
      (version == 4 ? packet::kProtocolIcmpv6 : packet::kProtocolIcmp)) {
    return rules::constant(false);
  }
  switch (test.field) {
    case PacketField::ip_version: return rules::constant(accepts(test, version));
    case PacketField::ip_hdr_len: return version == 4 ? test : rules::constant(accepts(test, 40));
    case PacketField::ip_len: return version == 4 ? within_16_bits(test) : test;
    case PacketField::ip_id:
    case PacketField::ip_flags_df:
    case PacketField::ip_flags_mf: return version == 4 ? test : rules::constant(false);
    case PacketField::ip_opt_type: {
      if (version == 6) return rules::constant(false);
      Condition first_option = test;
      first_option.kind = Kind::bytes;
      first_option.field = PacketField::ip;
      first_option.offset = 20;
      first_option.size = 1;
      return rules::all_of({number_in(PacketField::ip_hdr_len, {{24, 60}}), first_option});
    }
    default: return test;
  }
}

struct HeaderPlace {
  PacketField header;
  std::uint32_t offset;
  std::uint32_t size;
  std::uint32_t mask = Condition::kNoMask;
  std::uint32_t (*value_of)(std::uint32_t masked_bytes) = nullptr;  // Null if they are the value.
};

HeaderPlace header_place(PacketField field, int version) {
  const auto is_set = [](std::uint32_t bits) { return bits == 0 ? 0U : 1U; };
  switch (field) {
    case PacketField::ip_len:
      if (version == 4) return {PacketField::ip, 2, 2};
      return {PacketField::ip, 4, 2, Condition::kNoMask, [](std::uint32_t n) { return n + 40; }};
    case PacketField::ip_ttl: return {PacketField::ip, version == 4 ? 8U : 7U, 1};
    case PacketField::ip_proto: return {PacketField::ip, 9, 1};
    case PacketField::ip_hdr_len:
      return {PacketField::ip, 0, 1, 0x0f, [](std::uint32_t words) { return words * 4; }};
    case PacketField::ip_id: return {PacketField::ip, 4, 2};
    case PacketField::ip_frag_offset: return {PacketField::ip, 6, 2, 0x1fff};
    case PacketField::ip_fragmented: return {PacketField::ip, 6, 2, 0x3fff, is_set};
    case PacketField::ip_flags_df: return {PacketField::ip, 6, 1, 0x40, is_set};
    case PacketField::ip_flags_mf: return {PacketField::ip, 6, 1, 0x20, is_set};
    case PacketField::tcp_srcport: return {PacketField::tcp, 0, 2};
    case PacketField::tcp_dstport: return {PacketField::tcp, 2, 2};
    case PacketField::tcp_seq_raw: return {PacketField::tcp, 4, 4};
    case PacketField::tcp_ack_raw: return {PacketField::tcp, 8, 4};
    case PacketField::tcp_hdr_len:
      return {PacketField::tcp, 12, 1, 0xf0, [](std::uint32_t bits) { return bits / 16 * 4; }};
    case PacketField::tcp_flags: return {PacketField::tcp, 13, 1};
    case PacketField::tcp_window_size_value: return {PacketField::tcp, 14, 2};
    case PacketField::udp_srcport: return {PacketField::udp, 0, 2};
    case PacketField::udp_dstport: return {PacketField::udp, 2, 2};
    case PacketField::udp_length: return {PacketField::udp, 4, 2};
    case PacketField::icmp_type: return {PacketField::icmp, 0, 1};
    case PacketField::icmp_code: return {PacketField::icmp, 1, 1};
    case PacketField::icmpv6_type: return {PacketField::icmpv6, 0, 1};
    case PacketField::icmpv6_code: return {PacketField::icmpv6, 1, 1};
    default: throw std::logic_error("this field has no fixed place in a header");
  }
}

}  // namespace

Condition for_version(const Condition& condition, int version) {
  return with_tests(condition,
                    [&](const Condition& test) { return test_for_version(test, version); });
}

bool may_match_neighbour_discovery(const Condition& condition) {
  const auto for_icmpv6 = [](const Condition& test) {
    if (test.field == PacketField::ip_proto) {
      return rules::constant(accepts(test, packet::kProtocolIcmpv6));
    }
    const auto protocol = protocol_with(test.field);
    return protocol && protocol != packet::kProtocolIcmpv6 ? rules::constant(false) : test;
  };
  return !with_tests(for_version(condition, 6), for_icmpv6).is_false();
}

std::optional<std::uint8_t> protocol_with(PacketField field) {
  const std::string_view name = rules::field_of(field).name;
  if (name.starts_with("tcp")) return packet::kProtocolTcp;
  if (name.starts_with("udp")) return packet::kProtocolUdp;
  if (name.starts_with("icmpv6")) return packet::kProtocolIcmpv6;
  if (name.starts_with("icmp")) return packet::kProtocolIcmp;
  return std::nullopt;
}

std::uint32_t fixed_size(PacketField raw, int version) {
  switch (raw) {
    case PacketField::ip: return version == 4 ? 20 : 40;
    case PacketField::tcp: return 20;
    case PacketField::udp: return 8;
    case PacketField::icmp:
    case PacketField::icmpv6: return 4;
    default: return 0;
  }
}

Condition as_header_bytes(const Condition& number, int version) {
  const HeaderPlace place = header_place(number.field, version);
  Condition test{.kind = Kind::bytes,
                 .field = place.header,
                 .offset = place.offset,
                 .size = place.size,
                 .mask = place.mask};
  if (place.value_of == nullptr) {
    test.mask &= number.mask;
    test.ranges = number.ranges;
    return test;
  }
  std::vector<expr::IntegerRange> accepted;
  const std::uint32_t step = place.mask & -place.mask;
  const std::uint32_t largest = rules::largest_value(test);
  for (std::uint32_t bytes = 0; bytes <= largest; bytes += step) {
    if (!accepts(number, place.value_of(bytes))) continue;
    if (accepted.empty() || accepted.back().last + step != bytes)
      accepted.push_back({bytes, bytes});
    accepted.back().last = bytes;
  }
  return rules::with_ranges(std::move(test), accepted);
}

std::vector<Prefix> prefixes_of(const expr::ValueSet& set) {
  std::vector<Prefix> all;
  for (const expr::AddressRange& range : set.addresses) {
    for (const Prefix& prefix : covering_prefixes(range.first, range.last)) all.push_back(prefix);
  }
  return all;
}

Condition number_in(PacketField field, const std::vector<expr::IntegerRange>& ranges) {
  return rules::with_ranges({.kind = Kind::number, .field = field}, ranges);
}

}  // namespace edgeutils::xdpgen::emit
