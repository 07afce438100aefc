#include "common/rules/targets.h"

#include "common/rules/field_table.h"
#include "tests/unit/tools/xdpgen/kernel_support.h"
#include "tools/xdpgen/emit/backends.h"

namespace edgeutils::xdpgen {
namespace {

std::string test_of(const rules::FieldRow& row, int version) {
  switch (row.form) {
    case rules::Form::address:
      return fmt::format("{} == {}", row.name, version == 4 ? "192.0.2.1" : "2001:db8::1");
    case rules::Form::bytes: return fmt::format("{}[30] == 01", row.name);
    case rules::Form::dns_name: return fmt::format(R"({} wildcard "*.example.com")", row.name);
    case rules::Form::flag: return std::string(row.name);
    default:
      return fmt::format("{} == {}", row.name,
                         row.largest() / 8 * 4 + (row.place.unit == 4 ? 12 : 0));
  }
}

bool is_emitted(rules::Target target, const std::string& expression, int version) {
  const std::vector rulesets{ruleset_of({rule_json("block", expression)})};
  const emit::Pipeline pipeline = emit::make_pipeline({}, rulesets);
  const emit::Scope scope{.versions = {version}};
  try {
    switch (target) {
      case rules::Target::pcap: emit::as_pcap_filter(pipeline); break;
      case rules::Target::nft: emit::as_nft_script(pipeline, scope); break;
      case rules::Target::iptables: emit::as_iptables_script(pipeline, scope); break;
      case rules::Target::flowspec: emit::as_flowspec(pipeline, scope, emit::Router::bird); break;
    }
  } catch (const Error&) {
    return false;
  }
  return true;
}

TEST_CASE("each back end takes just the fields that can_express() promises") {
  using enum rules::Target;
  for (const rules::Target target : {pcap, nft, iptables, flowspec}) {
    for (const rules::FieldRow& row : rules::kFieldTable) {
      for (const int version : {4, 6}) {
        if (row.place_in(version).is_constant()) continue;
        const std::string expression =
            test_of(row, version) + " and ip.dst in {192.0.2.0/24 2001:db8::/32}";
        INFO(expression, " in IPv", version, " for target ", static_cast<int>(target));
        CHECK(is_emitted(target, expression, version) ==
              rules::can_express(target, row.field, version));
      }
    }
  }
}

}  // namespace
}  // namespace edgeutils::xdpgen
