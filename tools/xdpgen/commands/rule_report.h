// The counts of each rule, as `status` and `test` print them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/json_writer.h"
#include "tools/xdpgen/state/counters.h"

namespace edgeutils::xdpgen {

enum class ReportFormat : std::uint8_t { text, json, prometheus };

struct RuleReport {
  struct Rate {
    double packets = 0;
    double bits = 0;
  };

  std::string ruleset;
  LoadedRule rule;
  Tally acted;
  Tally within_limit;
  // Of a challenge, on a real interface.
  std::optional<std::array<std::uint64_t, OUTCOME_COUNT>> outcomes;
  bool on_trial = false;
  std::optional<Duration> time_left;
  std::optional<Rate> per_second;
};

// The rules in force at `now`, in running order.
std::vector<RuleReport> report_rules(State state, const xdp::Map& counters, Duration now);
// Sets `per_second` from an earlier report. A rule that is new since then counts from zero.
void add_rates(std::vector<RuleReport>& rules, const std::vector<RuleReport>& earlier,
               Duration elapsed);
std::uint64_t packets_dropped(const std::vector<RuleReport>& rules);

std::string rule_table(const std::vector<RuleReport>& rules);
void write_rules(JsonWriter& json, const std::vector<RuleReport>& rules);  // The member "rules".

}  // namespace edgeutils::xdpgen
