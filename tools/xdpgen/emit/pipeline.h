#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/rules/condition.h"
#include "common/rules/lower.h"
#include "common/rules/ruleset.h"

namespace edgeutils::xdpgen::emit {

// An enabled packet rule, checked and lowered. It points into the rulesets it was made from.
struct Step {
  const rules::Rule* rule;
  std::optional<rules::Condition> condition;  // Nothing for a rule in tcpdump's syntax.
  std::vector<rules::KeyPart> key;            // Of its rate limit.

  [[nodiscard]] bool limited() const { return rule->ratelimit.has_value(); }
  [[nodiscard]] rules::Action action() const { return rule->action; }
};

struct Stage {
  std::string name;
  std::vector<Step> steps;
};

// What every packet back end translates: the allowed traffic passes, and then each stage runs.
struct Pipeline {
  std::vector<Step> allowed;
  std::vector<Stage> stages;
};

// `allowed` are skip rules. The rulesets keep their order.
Pipeline make_pipeline(const std::vector<rules::Rule>& allowed,
                       const std::vector<rules::Ruleset>& rulesets);

// Thrown by a back end for what its target has no way to say: what() completes "nft cannot ...".
class Inexpressible : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void refuse_rule(const rules::Rule& rule, std::string_view target,
                              const std::string& what);
// The step's condition; Inexpressible for a rule in tcpdump's syntax.
const rules::Condition& condition_of(const Step& step);
// Inexpressible unless a rate limit is a plain one on a block rule.
void require_plain_limit(const rules::Rule& rule);

// Users' text for a comment in any target: printable ASCII that can end no comment or string.
std::string comment_text(std::string_view text, std::size_t limit = 100);

// Gives `translate()`, and turns an Inexpressible from it into an Error that names the rule.
template <typename Translate>
auto translating(const rules::Rule& rule, std::string_view target, const Translate& translate) {
  try {
    return translate();
  } catch (const Inexpressible& gap) {
    refuse_rule(rule, target, gap.what());
  }
}

}  // namespace edgeutils::xdpgen::emit
