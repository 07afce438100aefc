#include <fmt/core.h>

#include "common/base/text.h"
#include "common/rules/fields.h"
#include "common/rules/terraform.h"
#include "tools/rulecheck/rulesets/links.h"
#include "tools/rulecheck/rulesets/prover.h"
#include "tools/rulecheck/rulesets/rule_checks.h"
#include "tools/rulecheck/rulesets/terraform.h"

namespace edgeutils::rulecheck {
namespace {

using rules::Action;
using rules::Rule;

bool acts_on_every_match(const Rule& rule) {
  return !rule.ratelimit && rule.edge_only_option.empty();
}

bool ends_its_ruleset(const Rule& rule) {
  if (!acts_on_every_match(rule)) return false;
  if (rule.action == Action::skip) return skips_own_ruleset(rule);
  // A packet whose sender proves itself goes on to the next rule.
  if (rule.action == Action::challenge)
    return rules::first_unreadable_in_packets(*rule.match.expression) != nullptr;
  return rule.action == Action::block || rule.action == Action::respond;
}

void check_shadow(const Rule& rule, const std::vector<const Rule*>& earlier, Prover& prover,
                  const RuleContext& context) {
  for (const Rule* first : earlier) {
    if (prover.exhausted()) return;
    if (!prover.implies(*rule.match.expression, *first->match.expression)) continue;
    if (prover.never_holds(*rule.match.expression)) return;
    Finding finding = rules::finding_at(
        context.source.at(*rule.source.find("expression")), Severity::warning, "shadowed-rule",
        fmt::format("rule {} never runs: rule {} takes all that it matches", quote(rule.id),
                    quote(first->id)),
        "move it above that rule, or remove it");
    const Finding place = context.source.at(*first->source.find("expression"));
    finding.related.push_back(
        {place.where, "this " + first->action_name + " rule comes first", place.excerpt});
    return context.sink(std::move(finding));
  }
}

}  // namespace

void check_condition(const expr::Node& root, const document::Value& string,
                     const RuleContext& context, bool for_cloudflare) {
  const auto fault = [&](std::string id, std::string message, std::string hint) {
    context.report(string, root.span, Severity::error, std::move(id), std::move(message),
                   std::move(hint));
  };
  if (for_cloudflare) check_cloudflare_limits(root, string, context);
  check_unreachable_paths(root, string, context);
  if (rules::domains_of(root) == 0) {
    fault("expression-type", "the expression mixes fields of packets with fields of HTTP requests",
          "a rule sees one or the other; for the server's port, use cf.edge.server_port");
  } else if (root.op != expr::Op::literal && Prover().never_holds(root)) {
    fault("never-matches", "the expression can never match",
          "look for 'and' between values of one field, or capitals after lower()");
  }
}

rules::Match check_lone_expression(const document::Value& string, const RuleContext& context,
                                   bool is_value) {
  rules::Match match =
      rules::check_expression(string, context.source, context.lists, context.sink, is_value);
  if (match.expression && is_value) check_cloudflare_regexes(*match.expression, string, context);
  if (match.expression && !is_value) check_condition(*match.expression, string, context);
  return match;
}

void check_expressions_below(const document::Value& value, const RuleContext& context,
                             bool are_values) {
  const auto check = [&](const document::Value& expression, bool is_value) {
    if (expression.is_string()) check_lone_expression(expression, context, is_value);
  };
  rules::visit_expressions(value, check, are_values);
}

void check_order(const rules::Ruleset& ruleset, const RuleContext& context) {
  Prover prover;
  std::vector<const Rule*> ending;
  bool after_skip = false;  // Then blocking all the rest is a policy, not a slip.
  for (const Rule& rule : ruleset.rules) {
    if (!rule.enabled) continue;
    after_skip = after_skip || rule.action == Action::skip || has_computed_action(rule);
    if (!rule.match.expression) continue;
    const bool stops_traffic = rule.action == Action::block || rule.action == Action::challenge;
    if (stops_traffic && acts_on_every_match(rule) && !after_skip &&
        Prover().always_holds(*rule.match.expression)) {
      const bool blocks = rule.action == Action::block;
      context.report(
          *rule.source.find("expression"), blocks ? Severity::error : Severity::warning,
          "blocks-everything",
          fmt::format("rule {} {} everything", quote(rule.id), blocks ? "blocks" : "challenges"),
          "narrow it; 'a != x or a != y' is always true, and means 'not a in {x y}'");
    }
    check_shadow(rule, ending, prover, context);
    if (ends_its_ruleset(rule)) ending.push_back(&rule);
  }
}

}  // namespace edgeutils::rulecheck
