#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/rules/field_table.h"
#include "common/rules/targets.h"
#include "tools/fpscan/engine/front_end.h"
#include "tools/fpscan/packets/sample.h"

// The fields that are mined: the numbers of common/rules/field_table.h, and a few derived ones.
namespace edgeutils::fpscan::packets {

struct MinedField {
  enum class Reading : std::uint8_t {
    number,
    odd_protocol,  // 1 for a protocol that hosts have no everyday use for.
    short_length,  // 1 up to kPaddedLength.
    dns_suffix,    // Of `at` labels.
    option_byte,
    payload_byte,
    source,
  };

  Reading reading;
  rules::PacketField base;  // The field of the rule language that it is read from.
  std::uint8_t at = 0;
};

// In the order in which a rule names them. The source comes last.
const std::vector<MinedField>& mined_fields();

// How the engine may use each of them, in rules for that back end.
std::vector<Field> field_uses(rules::Target target, int ip_version);

Value read_field(const MinedField& field, const Sample& sample);

// The condition on a number of the field table, if the pattern has one.
const Condition* condition_on(const Pattern& pattern, rules::PacketField field);
// Its value, if it allows only one.
std::optional<Value> exact_value(const Pattern& pattern, rules::PacketField field);

// The pattern in the rule language. `members` supply the texts whose hashes it holds.
std::string expression_of(const Prefix& victim, const Pattern& pattern, const Rows& members);

}  // namespace edgeutils::fpscan::packets
