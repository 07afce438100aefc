#include "tools/xdpgen/compiler/wire_needs.h"

#include <linux/filter.h>
#include <linux/if_ether.h>

#include <algorithm>

#include "common/rules/field_table.h"

namespace edgeutils::xdpgen {
namespace {

// Whether the condition tests a length, and could hold for TCP segments merged into one packet.
bool may_match_merged_length(const rules::Condition& condition) {
  using rules::PacketField;
  bool tests_length = false;
  const rules::Condition in_tcp = with_tests(condition, [&](const rules::Condition& test) {
    tests_length = tests_length || test.field == PacketField::ip_len;
    if (test.field == PacketField::ip_proto)
      return rules::constant(accepts(test, packet::kProtocolTcp));
    const auto protocol = protocol_with(test.field);
    return protocol && protocol != packet::kProtocolTcp ? rules::constant(false) : test;
  });
  if (!tests_length) return false;
  for (std::uint32_t length = ETH_DATA_LEN + 1; length <= UINT16_MAX; length += ETH_DATA_LEN / 2) {
    const auto at_length = [&](const rules::Condition& test) {
      return test.field == PacketField::ip_len ? rules::constant(accepts(test, length)) : test;
    };
    if (!with_tests(in_tcp, at_length).is_false()) return true;
  }
  return false;
}

// Whether the filter compares a length with one that only a merged or a jumbo packet exceeds.
bool tests_merged_length(std::span<const packet::ClassicInstruction> program) {
  constexpr std::uint32_t kIpv4Length = ETH_HLEN + 2;
  constexpr std::uint32_t kIpv6Length = ETH_HLEN + 4;
  const auto compares = [](const auto& load, const auto& jump) {
    const bool in_header =
        load.code == (BPF_LD | BPF_H | BPF_ABS) && (load.k == kIpv4Length || load.k == kIpv6Length);
    const bool orders = jump.code == (BPF_JMP | BPF_JGT) || jump.code == (BPF_JMP | BPF_JGE);
    return (load.code == (BPF_LD | BPF_LEN) || in_header) && orders && jump.k >= ETH_DATA_LEN;
  };
  return std::ranges::adjacent_find(program, compares) != program.end();
}

bool tests_vlan_tag(std::span<const packet::ClassicInstruction> program) {
  const auto compares = [](std::uint32_t type) {
    return [type](const auto& jump) { return jump.code == (BPF_JMP | BPF_JEQ) && jump.k == type; };
  };
  // `vlan` tries each kind of tag, so a port that happens to be 0x8100 is not taken for one.
  return std::ranges::any_of(program, compares(ETH_P_8021Q)) &&
         std::ranges::any_of(program, compares(ETH_P_8021AD));
}

}  // namespace

xdp::WireNeeds wire_needs(const Plan& plan) {
  xdp::WireNeeds needs;
  for (const PlannedRuleset& ruleset : plan) {
    for (const PlannedRule& rule : ruleset.rules) {
      const auto& filter = rule.rule.match.filter;
      needs.unmerged = needs.unmerged || (filter ? tests_merged_length(filter->program())
                                                 : may_match_merged_length(rule.condition));
      needs.vlan_tags = needs.vlan_tags || (filter && tests_vlan_tag(filter->program()));
    }
  }
  return needs;
}

}  // namespace edgeutils::xdpgen
