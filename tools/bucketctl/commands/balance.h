#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/bucketctl/balance/lend.h"
#include "tools/bucketctl/balance/readings.h"
#include "tools/bucketctl/commands/common.h"

namespace edgeutils::bucketctl {

struct BalanceOptions {
  std::string metrics;
  std::vector<std::string> latency;
  std::string max_move = "5%";  // A share of the table, or a number of buckets.
  ReadingRules rules;
  BalanceSettings settings;
  LendSettings lend;
};

double parse_load(std::string_view text, const Location& where);

Exit run_balance(const BalanceOptions& options, const EditOptions& edit);

}  // namespace edgeutils::bucketctl
