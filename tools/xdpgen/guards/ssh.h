// Which rules would cut which SSH connections, judged on typical packets of each.
#pragma once

#include <vector>

#include "tools/xdpgen/compiler/plan.h"
#include "tools/xdpgen/guards/ssh_sockets.h"

namespace edgeutils::xdpgen {

struct Cut {
  Connection connection;
  const PlannedRuleset* ruleset;
  const PlannedRule* rule;
};

// Each pair of a connection and a rule once. What a trial would fall back on is not judged.
std::vector<Cut> find_cuts(const Plan& plan, const std::vector<Connection>& connections);

// Gives the ruleset a first rule, kSparedId, that skips these connections and any that it skipped
// already, for as long as the other rules last.
LoadedRule& spare_in(LoadedRuleset& ruleset, const std::vector<Connection>& connections);

}  // namespace edgeutils::xdpgen
