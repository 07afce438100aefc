#pragma once

#include "common/rules/read.h"

// What can be wrong within one ruleset that parsed.
namespace edgeutils::rulecheck {

struct RuleContext {
  const rules::Source& source;
  const expr::Lists& lists;
  const rules::FindingSink& sink;

  void report(const document::Value& at, Severity severity, std::string id, std::string message,
              std::string hint) const {
    sink(rules::finding_at(source.at(at), severity, std::move(id), std::move(message),
                           std::move(hint)));
  }
  // Points at some bytes of an expression.
  void report(const document::Value& string, expr::Span span, Severity severity, std::string id,
              std::string message, std::string hint) const {
    sink(rules::finding_at(source.at(string, span), severity, std::move(id), std::move(message),
                           std::move(hint)));
  }
};

// These take a parsed expression, and the string that it was parsed from.
void check_condition(const expr::Node& root, const document::Value& string,
                     const RuleContext& context, bool for_cloudflare = true);
void check_unreachable_paths(const expr::Node& root, const document::Value& string,
                             const RuleContext& context);
void check_cloudflare_limits(const expr::Node& root, const document::Value& string,
                             const RuleContext& context);
void check_cloudflare_regexes(const expr::Node& root, const document::Value& string,
                              const RuleContext& context);

// Parses an expression, and runs all the checks that need no rule around it.
rules::Match check_lone_expression(const document::Value& string, const RuleContext& context,
                                   bool is_value);
// Does that for every expression below `value`. Those in action parameters may be values.
void check_expressions_below(const document::Value& value, const RuleContext& context,
                             bool are_values);

// `object` is what the ruleset was read from.
void check_cloudflare_api(const rules::Ruleset& ruleset, const document::Value& object,
                          const RuleContext& context);
void check_options(const rules::Ruleset& ruleset, const RuleContext& context);
// A rule that blocks everything, and one that an earlier rule leaves nothing for.
void check_order(const rules::Ruleset& ruleset, const RuleContext& context);
// An action or switch that `previous` did not use.
void check_first_uses(const rules::Ruleset& ruleset, const rules::Ruleset& previous,
                      const RuleContext& context);

}  // namespace edgeutils::rulecheck
