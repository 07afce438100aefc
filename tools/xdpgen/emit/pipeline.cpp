#include "tools/xdpgen/emit/pipeline.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace edgeutils::xdpgen::emit {
namespace {

std::vector<Step> steps_of(const std::vector<rules::Rule>& list) {
  std::vector<Step> steps;
  for (const rules::Rule& rule : list) {
    if (!rule.enabled) continue;
    rules::require_packet_action(rule);
    Step& step = steps.emplace_back(Step{&rule});
    if (rule.match.expression) step.condition = rules::lower(rule.match, rule.where);
    if (rule.ratelimit) step.key = rules::lower_characteristics(rule);
  }
  return steps;
}

}  // namespace

Pipeline make_pipeline(const std::vector<rules::Rule>& allowed,
                       const std::vector<rules::Ruleset>& rulesets) {
  Pipeline pipeline{steps_of(allowed)};
  for (const rules::Ruleset& ruleset : rulesets) {
    pipeline.stages.push_back({ruleset.name, steps_of(ruleset.rules)});
  }
  return pipeline;
}

void refuse_rule(const rules::Rule& rule, std::string_view target, const std::string& what) {
  throw Error(rule.where, fmt::format("rule {}: {} cannot {}", quote(rule.id), target, what),
              "rewrite or disable the rule; xdpgen-emit(1) says what each target can express");
}

const rules::Condition& condition_of(const Step& step) {
  if (!step.condition) throw Inexpressible("take a filter in tcpdump's syntax");
  return *step.condition;
}

void require_plain_limit(const rules::Rule& rule) {
  if (!rule.ratelimit) return;
  if (rule.action == rules::Action::skip) throw Inexpressible("limit the rate of a skip rule");
  if (rule.ratelimit->mitigation_timeout != Duration::zero()) {
    throw Inexpressible("keep blocking for a mitigation_timeout");
  }
}

std::string comment_text(std::string_view text, std::size_t limit) {
  std::string safe(text.substr(0, limit));
  for (char& c : safe) {
    if (c == '"') c = '\'';
    if (is_space(c)) c = ' ';
    if (c < ' ' || c >= '\x7f' || std::string_view("\\*?`$").find(c) != std::string::npos) c = '_';
  }
  return text.size() > limit ? safe + "..." : safe;
}

}  // namespace edgeutils::xdpgen::emit
