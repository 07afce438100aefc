#include "tools/rulecheck/replay/engine.h"

#include <fmt/core.h>

#include <array>
#include <set>

#include "common/expr/evaluate.h"
#include "tools/rulecheck/rulesets/links.h"

namespace edgeutils::rulecheck {
namespace {

using rules::Action;

// A ruleset without a phase counts as one of custom rules.
std::size_t phase_order(std::string_view phase) {
  constexpr std::array<std::string_view, 11> kPhases{
      "http_request_dynamic_redirect", "http_request_sanitize",
      "http_request_transform",        "http_config_settings",
      "http_request_origin",           "ddos_l7",
      "http_request_firewall_custom",  "http_ratelimit",
      "http_request_firewall_managed", "http_request_sbfm",
      "http_request_redirect"};
  if (phase.empty()) phase = "http_request_firewall_custom";
  return static_cast<std::size_t>(std::find(kPhases.begin(), kPhases.end(), phase) -
                                  kPhases.begin());
}

bool lists_text(const document::Value* array, std::string_view text) {
  return array != nullptr &&
         std::any_of(array->items().begin(), array->items().end(),
                     [&](const document::Value& item) { return item.text() == text; });
}

// Each part is written with its length, so that different tuples never give one key.
void append_key(std::string& key, const expr::Value& value, expr::Type type) {
  const std::int64_t number = value.missing() ? INT64_MIN : value.number();
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
  if (value.missing()) return;
  if (type.is(expr::Scalar::string) || type.is(expr::Scalar::address)) key += value.text();
  if (type.is_scalar()) return;
  const auto items = value.items();
  for (std::size_t i = 0; i < items.size(); ++i) {
    append_key(key, items[i],
               type.map && i % 2 == 0 ? expr::Type{expr::Scalar::string} : type.element());
  }
}

bool counts_other_traffic(const rules::Rule& rule) {
  return rule.ratelimit && rule.ratelimit->counting;
}

std::vector<const expr::Node*> expressions_of(const rules::Rule& rule) {
  std::vector<const expr::Node*> roots;
  if (rule.match.expression) roots.push_back(rule.match.expression.get());
  if (!rule.ratelimit) return roots;
  for (const expr::Node& node : rule.ratelimit->characteristics) roots.push_back(&node);
  if (rule.ratelimit->counting) roots.push_back(rule.ratelimit->counting->expression.get());
  return roots;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"pass", "block", "challenge", "respond"};
  return kNames[static_cast<std::size_t>(verdict)];
}

Engine::Engine(const std::vector<rules::Ruleset>& rulesets) {
  std::set<std::string_view> executed;
  for (const rules::Ruleset& ruleset : rulesets) {
    const std::size_t first = tallies_.size();
    for (const rules::Rule& rule : ruleset.rules) {
      if (const document::Value* id = executed_id(rule)) executed.insert(id->text());
      if (!rule.enabled) continue;
      every_rule_.push_back(tallies_.size());
      tallies_.push_back({&ruleset, &rule});
      if (rule.ratelimit) shortest_period_ = std::min(shortest_period_, rule.ratelimit->period);
    }
    group_named_.emplace(reference_name(ruleset), groups_.size());
    groups_.push_back({&ruleset, first, tallies_.size()});
  }
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    if (!executed.contains(reference_name(*groups_[i].ruleset))) entry_points_.push_back(i);
  }
  const auto rank = [&](std::size_t i) {
    return std::pair(phase_order(groups_[i].ruleset->phase),
                     std::string_view(groups_[i].ruleset->name));
  };
  std::stable_sort(entry_points_.begin(), entry_points_.end(),
                   [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
  reset_clock();
}

void Engine::reset_clock() {
  clock_ = {};
  out_of_order_ = 0;
  limiters_.assign(tallies_.size(), std::nullopt);
  for (std::size_t i = 0; i < tallies_.size(); ++i) {
    if (const auto& limit = tallies_[i].rule->ratelimit) limiters_[i].emplace(*limit);
  }
}

void Engine::mark_untested(const std::function<std::string(const expr::Node&)>& lacking,
                           bool has_clock, bool of_packets) {
  for (RuleTally& tally : tallies_) {
    const rules::Rule& rule = *tally.rule;
    tally.untested = rule.match.filter && !of_packets ? "packets" : "";
    if (!rule.edge_only_option.empty()) tally.untested = rule.edge_only_option;
    if (rule.ratelimit && !has_clock) tally.untested = "the time of each request";
    if (rule.ratelimit && rule.ratelimit->requests_per_period == 0)
      tally.untested = "the origin's score";
    for (const expr::Node* root : expressions_of(rule)) {
      if (!tally.untested.empty()) break;
      const expr::Node* unknown = expr::first_unevaluable(*root);
      tally.untested = unknown == nullptr
                           ? lacking(*root)
                           : (unknown->op == expr::Op::in ? "the list $" : "") + unknown->text;
    }
  }
}

Outcome Engine::run(expr::Subject& subject, rules::PacketSubject* packet, Timestamp time) {
  out_of_order_ += clock_.see(time) > shortest_period_ ? 1 : 0;
  match_all(subject, packet);
  skips_.clear();
  of_packets_ = packet != nullptr;
  challenge_ = {};
  for (const std::size_t index : entry_points_) {
    const Outcome outcome = run_group(groups_[index], subject);
    if (outcome.verdict != Verdict::pass) return outcome;
  }
  return challenge_;
}

// Building the index costs more than a few requests do, and each written test has its own engine.
const std::vector<std::size_t>& Engine::candidates(expr::Subject& subject) {
  constexpr std::uint64_t kRunsBeforeIndexing = 64;
  if (runs_ < kRunsBeforeIndexing) return every_rule_;
  if (!index_) {
    std::vector<const expr::Node*> conditions;
    conditions.reserve(tallies_.size());
    for (const RuleTally& tally : tallies_)
      conditions.push_back(counts_other_traffic(*tally.rule) ? nullptr
                                                             : tally.rule->match.expression.get());
    index_.emplace(conditions);
  }
  return index_->candidates(subject);
}

void Engine::match_all(expr::Subject& subject, rules::PacketSubject* packet) {
  // Reading the clock costs as much as a rule, so few runs are timed, and ever fewer.
  ++runs_;
  const bool timed = runs_ % (runs_ < 4096 ? 16 : 4096) == 1;
  matched_.clear();
  active_.clear();
  for (const std::size_t index : timed || packet != nullptr ? every_rule_ : candidates(subject)) {
    RuleTally& tally = tallies_[index];
    if (!tally.untested.empty()) continue;
    const rules::Match& match = tally.rule->match;
    const Duration start = timed ? monotonic_clock() : Duration();
    const bool matches =
        packet != nullptr ? packet->matches(match) : expr::holds(*match.expression, subject);
    if (timed) {
      const Duration end = monotonic_clock();
      tally.timings.push_back((end - start) - (monotonic_clock() - end));
    }
    if (matches || counts_other_traffic(*tally.rule)) active_.push_back(index);
    if (!matches) continue;
    ++tally.matches;
    tally.last_match = runs_;
    matched_.push_back(index);
  }
}

Outcome Engine::run_group(Group& group, expr::Subject& subject) {
  if (group.last_run == runs_ || is_skipped(*group.ruleset, nullptr)) return {};
  group.last_run = runs_;
  Outcome outcome;
  for (auto next = std::lower_bound(active_.begin(), active_.end(), group.first);
       next != active_.end() && *next < group.end && outcome.verdict == Verdict::pass; ++next) {
    const std::size_t i = *next;
    RuleTally& tally = tallies_[i];
    const rules::Rule& rule = *tally.rule;
    if (is_skipped(*group.ruleset, &rule) || !applies(i, subject)) continue;
    ++tally.acted;
    if (rule.action == Action::block) outcome = {Verdict::block, &rule, group.ruleset};
    // A packet whose sender proves itself goes on, so a later block still counts.
    if (rule.action == Action::challenge && challenge_.rule == nullptr)
      (of_packets_ ? challenge_ : outcome) = {Verdict::challenge, &rule, group.ruleset};
    if (rule.action == Action::respond) outcome = {Verdict::respond, &rule, group.ruleset};
    if (rule.action == Action::execute) outcome = execute(rule, subject);
    if (rule.action != Action::skip) continue;
    const document::Value* parameters = rule.source.find("action_parameters");
    if (parameters != nullptr) skips_.emplace_back(group.ruleset, parameters);
    if (skips_own_ruleset(rule)) break;
  }
  return outcome;
}

bool Engine::applies(std::size_t index, expr::Subject& subject) {
  const RuleTally& tally = tallies_[index];
  const bool matches = tally.last_match == runs_;
  if (!limiters_[index]) return matches;
  const rules::RateLimit& limit = *tally.rule->ratelimit;
  const bool counts = limit.counting ? expr::holds(*limit.counting->expression, subject) : matches;
  if (!counts && !matches) return false;
  key_.clear();
  for (const expr::Node& part : limit.characteristics)
    append_key(key_, expr::evaluate(part, subject), part.type);
  return limiters_[index]->exceeded(key_, clock_.now(), matches, counts);
}

Outcome Engine::execute(const rules::Rule& rule, expr::Subject& subject) {
  const document::Value* id = executed_id(rule);
  const auto target = id == nullptr ? group_named_.end() : group_named_.find(id->text());
  if (target == group_named_.end()) return {};
  if (++executing_ > kLongestExecuteChain) {
    throw Error(rule.where,
                fmt::format("rulesets execute one another past the limit of {} levels",
                            format_integer(kLongestExecuteChain)),
                "execute them all from one ruleset");
  }
  const Outcome outcome = run_group(groups_[target->second], subject);
  --executing_;
  return outcome;
}

// `rule` is null to ask about the whole ruleset.
bool Engine::is_skipped(const rules::Ruleset& ruleset, const rules::Rule* rule) const {
  for (const auto& [origin, parameters] : skips_) {
    const document::Value* named = parameters->find("rules");
    if (lists_text(parameters->find("phases"), ruleset.phase) ||
        lists_text(parameters->find("rulesets"), reference_name(ruleset)) ||
        (parameters->find("phase") != nullptr && origin->phase == ruleset.phase) ||
        (rule != nullptr && named != nullptr &&
         lists_text(named->find(reference_name(ruleset)), rule->id))) {
      return true;
    }
  }
  return false;
}

}  // namespace edgeutils::rulecheck
