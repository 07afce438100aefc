#pragma once

#include <optional>
#include <vector>

#include "common/rules/condition.h"
#include "tools/xdpgen/ranges.h"

// Most targets treat IPv4 and IPv6 apart, and know header bytes where they know no field.
namespace edgeutils::xdpgen::emit {

// What is left of `condition` for packets of one IP version, with the tests that it settles folded
// away. Address sets keep only that family.
rules::Condition for_version(const rules::Condition& condition, int version);

// False if no IPv6 neighbour discovery packet can satisfy `condition`.
bool may_match_neighbour_discovery(const rules::Condition& condition);

// The protocol that a packet must have for it to hold this field.
std::optional<std::uint8_t> protocol_with(rules::PacketField field);
// The bytes that every packet with this raw field has.
std::uint32_t fixed_size(rules::PacketField raw, int version);

// A number test as a test of header bytes, or a constant. Not for ip.opt.type, nor in IPv6 for the
// protocol and the fragment fields, which have no fixed place.
rules::Condition as_header_bytes(const rules::Condition& number, int version);

std::vector<Prefix> prefixes_of(const expr::ValueSet& set);
rules::Condition number_in(rules::PacketField field, const std::vector<expr::IntegerRange>& ranges);

}  // namespace edgeutils::xdpgen::emit
