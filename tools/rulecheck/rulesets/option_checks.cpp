#include <fmt/core.h>

#include <map>
#include <set>

#include "common/base/text.h"
#include "common/document/hcl.h"
#include "common/rules/fields.h"
#include "tools/rulecheck/rulesets/rule_checks.h"

namespace edgeutils::rulecheck {
namespace {

using Json = document::Value;

// The actions whose parameters are few and settled.
const std::map<std::string_view, std::vector<std::string>>& parameters_by_action() {
  static const std::map<std::string_view, std::vector<std::string>> table{
      {"block", {"response"}},
      {"challenge", {}},
      {"execute", {"id", "matched_data", "overrides", "version"}},
      {"js_challenge", {}},
      {"log", {}},
      {"managed_challenge", {}},
      {"redirect", {"from_list", "from_value"}},
      {"rewrite", {"headers", "uri"}},
      {"skip", {"phase", "phases", "products", "rules", "ruleset", "rulesets"}}};
  return table;
}

bool is_parameter_of_some_action(std::string_view name) {
  const auto& table = parameters_by_action();
  return std::any_of(table.begin(), table.end(), [&](const auto& entry) {
    return std::find(entry.second.begin(), entry.second.end(), name) != entry.second.end();
  });
}

void check_parameters(const rules::Rule& rule, const Json& parameters, const RuleContext& context) {
  const auto known = parameters_by_action().find(rule.action_name);
  if (known == parameters_by_action().end()) return;
  const std::vector<std::string>& names = known->second;
  for (const document::Member& member : parameters.members()) {
    if (member.value.is_null() || std::count(names.begin(), names.end(), member.name()) > 0)
      continue;
    context.report(
        member.key,
        is_parameter_of_some_action(member.name()) ? Severity::error : Severity::warning,
        "action-option",
        fmt::format("the action {} has no parameter {}", rule.action_name, quote(member.name())),
        names.empty() ? "remove action_parameters" : suggest(member.name(), names));
  }
}

void check_rule_options(const rules::Rule& rule, bool has_phase, const RuleContext& context) {
  using rules::Action;
  const auto refuse = [&](const Json& at, const std::string& message, const char* hint) {
    context.report(at, Severity::error, "action-option", message, hint);
  };
  if (rule.action == Action::unknown) return;
  const document::Member* logging = rule.source.find_member("logging");
  if (logging != nullptr && logging->value.size() > 0 && rule.action != Action::skip) {
    refuse(logging->key,
           "only a skip rule takes \"logging\", and this is a " + rule.action_name + " rule",
           "remove it; other actions are always logged");
  }
  if (rule.ratelimit && rule.action != Action::block && rule.action != Action::log &&
      rule.action != Action::challenge && (has_phase || rule.action != Action::skip)) {
    refuse(rule.source.find_member("ratelimit")->key,
           "the action " + rule.action_name + " takes no rate limit",
           "use block, log or a challenge");
  }
  const Json* given = rule.source.find("action_parameters");
  const Json none;
  const Json& parameters = given == nullptr ? none : *given;
  if (document::is_computed(parameters)) return;
  if (rule.action == Action::execute && parameters.find("id") == nullptr) {
    refuse(*rule.source.find("action"), "the rule does not say which ruleset to execute",
           R"(add "action_parameters": {"id": "..."})");
  }
  if (rule.action == Action::skip && has_phase && parameters.size() == 0) {
    refuse(*rule.source.find("action"), "the rule does not say what to skip",
           R"(add "action_parameters": {"ruleset": "current"})");
  }
  check_parameters(rule, parameters, context);
  check_expressions_below(parameters, context, true);
}

// Gives the action and the options that a rule uses, each with its place. An enforcer has separate
// code for each of them.
std::map<std::string, const Json*> features_used_by(const rules::Rule& rule) {
  std::map<std::string, const Json*> uses;
  const std::string action = quote(rule.action_name);
  const Json* named = rule.source.find("action");
  if (named == nullptr) return uses;
  if (!rule.enabled) return {{"a disabled " + action + " rule", rule.source.find("enabled")}};
  uses["the action " + action] = named;
  for (const char* option : {"ratelimit", "logging", "filter", "exposed_credential_check"}) {
    const Json* value = rule.source.find(option);
    if (value != nullptr && !value->is_null())
      uses[fmt::format("\"{}\" on {}", option, action)] = value;
  }
  const Json* parameters = rule.source.find("action_parameters");
  if (parameters == nullptr) return uses;
  for (const document::Member& member : parameters->members()) {
    uses[fmt::format("the parameter {} of {}", quote(member.name()), action)] = &member.key;
    if (member.name() != "overrides") continue;
    for (const document::Member& inner : member.value.members()) {
      uses["the override " + quote(inner.name())] = &inner.key;
    }
  }
  return uses;
}

}  // namespace

void check_options(const rules::Ruleset& ruleset, const RuleContext& context) {
  for (const rules::Rule& rule : ruleset.rules) {
    check_rule_options(rule, !ruleset.phase.empty(), context);
    if (!rule.match.expression) continue;
    // Cloudflare's API has no "evidence": such a rule is a detector's, and bound for xdpgen.
    const bool for_cloudflare = rule.source.find("evidence") == nullptr;
    check_condition(*rule.match.expression, *rule.source.find("expression"), context,
                    for_cloudflare);
    if (rule.ratelimit && rule.ratelimit->counting && rule.ratelimit->counting->expression) {
      check_condition(*rule.ratelimit->counting->expression,
                      *rule.source.find("ratelimit")->find("counting_expression"), context,
                      for_cloudflare);
    }
  }
}

void check_first_uses(const rules::Ruleset& ruleset, const rules::Ruleset& previous,
                      const RuleContext& context) {
  std::set<std::string> used;
  for (const rules::Rule& rule : previous.rules) {
    for (const auto& use : features_used_by(rule)) used.insert(use.first);
  }
  for (const rules::Rule& rule : ruleset.rules) {
    for (const auto& [name, place] : features_used_by(rule)) {
      if (!used.insert(name).second) continue;
      context.report(*place, Severity::warning, "first-use",
                     fmt::format("rule {} brings in {}, which this ruleset has not had before",
                                 quote(rule.id), name),
                     "it may reach code that has never run; roll it out in stages");
    }
  }
}

}  // namespace edgeutils::rulecheck
