#pragma once

#include <vector>

#include "common/rules/condition.h"
#include "common/rules/ruleset.h"

// From rules to what packet back ends compile. Each function throws an Error that names what a
// packet filter cannot do, such as a regex or a field of HTTP; none ever widens a rule.
namespace edgeutils::rules {

// `match` must hold an expression, not a filter.
Condition lower(const Match& match, const Location& where);

// One part of a rate limit's key: an address, an integer or a flag.
struct KeyPart {
  PacketField field;
  int v4_bits = 32;  // The prefix of an address that counts, from cidr() or cidr6().
  int v6_bits = 128;
};

// Empty for one count overall. The rule must have a rate limit.
std::vector<KeyPart> lower_characteristics(const Rule& rule);

// That the action is block, challenge, skip or log, and that no option needs HTTP. It leaves the
// match and mitigation_timeout to the caller.
void require_packet_action(const Rule& rule);

}  // namespace edgeutils::rules
