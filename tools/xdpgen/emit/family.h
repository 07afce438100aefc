#pragma once

#include <vector>

#include "common/rules/condition.h"
#include "common/rules/field_table.h"
#include "tools/xdpgen/ranges.h"

// Most targets treat IPv4 and IPv6 apart, and know header bytes where they know no field.
namespace edgeutils::xdpgen::emit {

// What is left of `condition` for packets of one IP version, with the tests that it settles folded
// away. Address sets keep only that family.
rules::Condition for_version(const rules::Condition& condition, int version);

// False if no IPv6 neighbour discovery packet can satisfy `condition`.
bool may_match_neighbour_discovery(const rules::Condition& condition);

// The bytes that every packet with this raw field has.
std::uint32_t fixed_size(rules::PacketField raw, int version);

std::vector<Prefix> prefixes_of(const expr::ValueSet& set);

}  // namespace edgeutils::xdpgen::emit
