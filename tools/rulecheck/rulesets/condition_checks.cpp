#include <fmt/core.h>

#include "common/base/text.h"
#include "common/rules/fields.h"
#include "tools/rulecheck/rulesets/links.h"
#include "tools/rulecheck/rulesets/prover.h"
#include "tools/rulecheck/rulesets/rule_checks.h"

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
  return rule.action == Action::block || rule.action == Action::challenge ||
         rule.action == Action::respond;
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

void check_condition(const rules::Match& match, const document::Value& string,
                     const RuleContext& context, bool for_cloudflare) {
  constexpr std::size_t kLongestExpression = 4096;
  constexpr std::size_t kMostRegexes = 64;
  if (!match.expression) return;
  const expr::Node& root = *match.expression;
  const auto fault = [&](std::string id, std::string message, std::string hint) {
    context.sink(rules::finding_at(context.source.at(string, root.span), Severity::error,
                                   std::move(id), std::move(message), std::move(hint)));
  };
  const std::size_t length = count_characters(match.text);
  if (for_cloudflare && length > kLongestExpression) {
    fault("rule-limit",
          fmt::format("the expression has {} characters, and Cloudflare takes 4,096",
                      format_integer(length)),
          "move its sets into lists, or split the rule");
  }
  const std::size_t regexes = expr::regex_literals(root).size();
  if (for_cloudflare && regexes > kMostRegexes) {
    fault("rule-limit",
          fmt::format("the expression has {} regexes, and Cloudflare takes 64", regexes),
          "join some with |, or split the rule");
  }
  if (rules::domains_of(root) == 0) {
    fault("expression-type", "the expression mixes fields of packets with fields of HTTP requests",
          "a rule sees one or the other; for the server's port, use cf.edge.server_port");
  } else if (root.op != expr::Op::literal && Prover().never_holds(root)) {
    fault("never-matches", "the expression can never match",
          "look for 'and' between values of one field, or capitals after lower()");
  }
}

rules::Match check_lone_expression(std::string_view text, const RuleContext& context,
                                   bool is_value) {
  const document::Value string = document::Value::string(text);
  rules::Match match =
      rules::check_expression(string, context.source, context.lists, context.sink, is_value);
  if (!is_value) check_condition(match, string, context);
  return match;
}

void check_expressions_below(const document::Value& value, const RuleContext& context,
                             bool are_values) {
  for (const document::Value& item : value.items())
    check_expressions_below(item, context, are_values);
  for (const document::Member& member : value.members()) {
    const bool named = member.name() == "expression" || member.name().ends_with("_expression");
    const bool values = are_values || member.name() == "action_parameters" ||
                        member.name() == "exposed_credential_check";
    if (named && member.value.is_string() && !member.value.text().empty()) {
      const rules::Match match = rules::check_expression(member.value, context.source,
                                                         context.lists, context.sink, values);
      if (!values) check_condition(match, member.value, context);
    } else {
      check_expressions_below(member.value, context, values);
    }
  }
}

void check_order(const rules::Ruleset& ruleset, const RuleContext& context) {
  Prover prover;
  std::vector<const Rule*> ending;
  bool after_skip = false;  // Then blocking all the rest is a policy, not a slip.
  for (const Rule& rule : ruleset.rules) {
    if (!rule.enabled) continue;
    after_skip = after_skip || rule.action == Action::skip;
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
