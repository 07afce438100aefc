#include "tools/xdpgen/commands/rule_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/document/json.h"
#include "common/report/table.h"

namespace edgeutils::xdpgen {
namespace {

std::string shortened_match(std::string_view match) {
  std::size_t keep = 120;
  if (match.size() <= keep) return std::string(match);
  while (keep > 0 && is_utf8_continuation(match[keep])) --keep;
  return fmt::format("{}...", match.substr(0, keep));
}

// As in "1,000 per 1s for each ip.src".
std::string describe_limit(const document::Value& limit) {
  const auto number = [&](std::string_view key) {
    const document::Value* value = limit.find(key);
    return value == nullptr ? 0 : value->as_unsigned().value_or(0);
  };
  std::vector<std::string> keys;
  if (const document::Value* names = limit.find("characteristics")) {
    for (const document::Value& name : names->items()) keys.emplace_back(name.text());
  }
  return fmt::format("{} per {}{}{}", format_integer(number("requests_per_period")),
                     format_duration(std::chrono::seconds(number("period"))),
                     keys.empty() ? "" : " for each ", join(keys, " and "));
}

std::string remarks_on(const RuleReport& report) {
  std::vector<std::string> remarks;
  if (!report.rule.is_enabled()) remarks.emplace_back("disabled");
  if (report.rule.is_limited()) {
    remarks.push_back(
        fmt::format("{} within the limit", format_integer(report.within_limit.packets)));
    remarks.push_back("limit " + describe_limit(*report.rule.source.find("ratelimit")));
  }
  for (std::size_t i = 0; report.outcomes && i < kOutcomeNames.size(); ++i) {
    remarks.push_back(
        fmt::format("{} {}", format_integer(report.outcomes->at(i)), kOutcomeNames.at(i)));
  }
  if (report.time_left) {
    remarks.push_back(
        fmt::format("{} in {}", report.on_trial ? "reverts" : "expires",
                    format_duration(std::chrono::ceil<std::chrono::seconds>(*report.time_left))));
  }
  return remarks.empty() ? "" : fmt::format("  ({})", join(remarks, "; "));
}

void write_rule(JsonWriter& json, const RuleReport& report) {
  const LoadedRule& rule = report.rule;
  json.begin_object().member("ruleset", report.ruleset).member("id", rule.id());
  json.member("action", rule.action());
  json.member(rule.text_of("filter").empty() ? "expression" : "filter", rule.match());
  json.member("enabled", rule.is_enabled());
  json.member("packets", report.acted.packets).member("bytes", report.acted.bytes);
  if (rule.is_limited()) {
    json.member("packets_within_limit", report.within_limit.packets);
    json.member("bytes_within_limit", report.within_limit.bytes);
    json.key("ratelimit").raw(document::to_json(*rule.source.find("ratelimit")));
  }
  for (std::size_t i = 0; report.outcomes && i < kOutcomeNames.size(); ++i) {
    json.member(fmt::format("packets_{}", kOutcomeNames.at(i)), report.outcomes->at(i));
  }
  if (report.per_second) {
    json.member("packets_per_second", report.per_second->packets);
    json.member("bits_per_second", report.per_second->bits);
  }
  if (report.time_left) {
    json.member(report.on_trial ? "reverts_in_seconds" : "expires_in_seconds",
                to_seconds(*report.time_left));
  }
  json.end_object();
}

}  // namespace

std::vector<RuleReport> report_rules(State state, const xdp::Map& counters, Duration now) {
  state.settle(now);
  CounterReading reading(counters);
  std::vector<RuleReport> reports;
  for (LoadedRuleset& ruleset : state.rulesets) {
    if (ruleset.role == Role::fallback) continue;
    for (LoadedRule& rule : ruleset.rules) {
      const Duration until = state.window_of(ruleset, rule).until;
      RuleReport& report = reports.emplace_back();
      report.ruleset = ruleset.name;
      report.acted = reading.of(rule.acted);
      report.within_limit = reading.of(rule.within_limit);
      if (rule.is_challenge()) {
        std::transform(rule.outcomes.begin(), rule.outcomes.end(),
                       report.outcomes.emplace().begin(),
                       [&](const Counter& outcome) { return reading.of(outcome).packets; });
      }
      report.on_trial = until < rule.expires;
      if (until != kNever) report.time_left = until - now;
      report.rule = std::move(rule);
    }
  }
  return reports;
}

void add_rates(std::vector<RuleReport>& rules, const std::vector<RuleReport>& earlier,
               Duration elapsed) {
  std::map<std::uint32_t, const RuleReport*> by_slot;
  for (const RuleReport& report : earlier) by_slot[report.rule.acted.slot] = &report;
  for (RuleReport& report : rules) {
    const RuleReport* old = by_slot[report.rule.acted.slot];
    const bool same = old != nullptr && old->rule.acted.start == report.rule.acted.start &&
                      old->acted.packets <= report.acted.packets;
    const Tally before = same ? old->acted : Tally{};
    report.per_second = {
        static_cast<double>(report.acted.packets - before.packets) / to_seconds(elapsed),
        static_cast<double>(report.acted.bytes - before.bytes) * 8 / to_seconds(elapsed)};
  }
}

std::uint64_t packets_dropped(const std::vector<RuleReport>& rules) {
  std::uint64_t total = 0;
  for (const RuleReport& report : rules) {
    if (report.rule.action() == "block") total += report.acted.packets;
    if (report.outcomes) total += report.outcomes->at(OUTCOME_DROPPED);
  }
  return total;
}

std::string rule_table(const std::vector<RuleReport>& rules) {
  std::vector<Table::Column> columns{
      {"RULESET"}, {"RULE"}, {"ACTION"}, {"PACKETS", Align::right}, {"BYTES", Align::right}};
  if (!rules.empty() && rules.front().per_second) {
    columns.insert(columns.end(), {{"PACKETS/S", Align::right}, {"BITS/S", Align::right}});
  }
  columns.push_back({"MATCH", Align::left, Style::dim});
  Table table(std::move(columns));
  for (const RuleReport& report : rules) {
    std::vector<std::string> cells{
        report.ruleset, std::string(report.rule.id()),
        report.ruleset == kAllowName ? "allow" : std::string(report.rule.action()),
        format_integer(report.acted.packets), format_size(report.acted.bytes)};
    if (report.per_second) {
      cells.push_back(format_count(report.per_second->packets));
      cells.push_back(format_count(report.per_second->bits));
    }
    cells.push_back(shortened_match(report.rule.match()) + remarks_on(report));
    table.add_row(std::move(cells));
  }
  return table.render();
}

void write_rules(JsonWriter& json, const std::vector<RuleReport>& rules) {
  json.key("rules").begin_array();
  for (const RuleReport& report : rules) write_rule(json, report);
  json.end_array();
}

}  // namespace edgeutils::xdpgen
