#include "tools/xdpgen/emit/family.h"

#include "common/packet/view.h"

namespace edgeutils::xdpgen::emit {
namespace {

using rules::Condition;
using rules::PacketField;
using Kind = Condition::Kind;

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
  if (!rules::exists_in(test.field, version)) return rules::constant(false);
  const rules::FieldRow& row = rules::row_of(test.field);
  if (row.place_in(version).is_constant()) return as_header_bytes(test, version);
  if (row.header == rules::Header::ipv4_options) {
    return rules::all_of(
        {number_in(PacketField::ip_hdr_len, {{24, 60}}), as_header_bytes(test, 4)});
  }
  return test.field == PacketField::ip_len && version == 4 ? within_16_bits(test) : test;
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

std::vector<Prefix> prefixes_of(const expr::ValueSet& set) {
  std::vector<Prefix> all;
  for (const expr::AddressRange& range : set.addresses) {
    for (const Prefix& prefix : covering_prefixes(range.first, range.last)) all.push_back(prefix);
  }
  return all;
}

}  // namespace edgeutils::xdpgen::emit
