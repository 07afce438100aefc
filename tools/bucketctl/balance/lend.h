// One step of `balance` on a table with sites: lending buckets to other sites, and taking them
// back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/bucketctl/balance/balance.h"
#include "tools/bucketctl/balance/symptoms.h"

namespace edgeutils::bucketctl {

struct LendSettings {
  // A site with more load is full. Without this, loans are only ended when they expire.
  std::optional<double> max_load;
  double max_lent = 0.3;  // Of the table.
  Duration loan_time = std::chrono::minutes(10);
  std::vector<std::string> nearest;  // The only sites to lend to, in order.
};

struct LendResult {
  BalanceResult at_home;
  std::vector<std::string> notes;  // What was lent or taken back, and why.
  std::vector<Symptom> warnings;
};

// In order of precedence, it ends the loans that have expired or done harm, takes buckets back, or
// balances the home site and then lends to one other. It renews the loans that it can vouch for.
//
// A symptom of poison halts lending. The step that finds it must store that, so it only warns;
// later steps throw a Refusal for as long as the home site is full.
LendResult balance_sites(Table& table, const Loads& loads, const BalanceSettings& settings,
                         const LendSettings& lend, const Clock& clock, const Guards& guards);

}  // namespace edgeutils::bucketctl
