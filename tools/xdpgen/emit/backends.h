#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/xdpgen/emit/pipeline.h"

// Each gives its whole output, or throws an Error that names the rule it cannot express.
namespace edgeutils::xdpgen::emit {

// Where a firewall applies the rules, or which routes are announced.
struct Scope {
  std::string interface;  // Empty for all but the loopback.
  std::vector<int> versions{4, 6};
};

enum class Router : std::uint8_t { bird, exabgp };

std::string as_pcap_filter(const Pipeline& pipeline);
std::string as_c_program(const Pipeline& pipeline);
std::string as_nft_script(const Pipeline& pipeline, const Scope& scope);
std::string as_iptables_script(const Pipeline& pipeline, const Scope& scope);
std::string as_flowspec(const Pipeline& pipeline, const Scope& scope, Router router);
std::string as_nginx_configuration(const std::vector<rules::Rule>& allowed,
                                   const std::vector<rules::Ruleset>& rulesets);

}  // namespace edgeutils::xdpgen::emit
