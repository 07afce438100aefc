#include "tools/rulecheck/rulesets/terraform.h"

#include <set>

namespace edgeutils::rulecheck {
namespace {

using LinesAndColumns = std::set<std::pair<std::size_t, std::size_t>>;

void find_computed(const document::Value& value, LinesAndColumns& places) {
  if (document::is_computed(value)) places.emplace(value.position().line, value.position().column);
  for (const document::Value& item : value.items()) find_computed(item, places);
  for (const document::Member& member : value.members()) find_computed(member.value, places);
}

}  // namespace

bool holds_computed(const document::Value& value) {
  LinesAndColumns places;
  find_computed(value, places);
  return !places.empty();
}

bool has_computed_action(const rules::Rule& rule) {
  const document::Value* action = rule.source.find("action");
  return action != nullptr && document::is_computed(*action);
}

rules::FindingSink terraform_sink(const rules::TerraformResources& resources,
                                  const rules::FindingSink& sink) {
  LinesAndColumns places;
  for (const document::Value& ruleset : resources.rulesets) find_computed(ruleset, places);
  return [places = std::move(places), in_terraform = !resources.rulesets.empty(),
          &sink](Finding finding) {
    if (in_terraform && finding.id == "unknown-action" && finding.hint.starts_with("did you mean"))
      finding.severity = Severity::error;
    if (!places.contains({finding.where.line, finding.where.column})) sink(std::move(finding));
  };
}

void mark_computed_rules(rules::Ruleset& ruleset) {
  for (rules::Rule& rule : ruleset.rules) {
    const auto computed = [&](std::string_view key) {
      return rule.source.find(key) != nullptr && holds_computed(*rule.source.find(key));
    };
    if (computed("action") || computed("expression") || computed("enabled") ||
        computed("ratelimit") ||
        (rule.action == rules::Action::skip && computed("action_parameters"))) {
      rule.edge_only_option = kComputedPart;
    }
  }
}

void ExpressionCount::add(const rules::TerraformResources& resources) {
  const auto count = [&](const document::Value& expression, bool /*is_value*/) {
    ++all;
    computed += document::is_computed(expression) ? 1 : 0;
  };
  for (const document::Value& ruleset : resources.rulesets)
    rules::visit_expressions(ruleset, count);
  for (const document::Value& other : resources.others) rules::visit_expressions(other, count);
}

}  // namespace edgeutils::rulecheck
