#include <fmt/core.h>

#include "tools/rulecheck/schema/validator.h"

namespace edgeutils::rulecheck {

bool Validator::check_combinators(const SchemaNode& node, const Visit& visit) {
  const Combinators& rules = *node.combinators;
  bool valid = rules.reference == nullptr || follow(*rules.reference, visit);
  if (rules.dynamic_reference != nullptr) valid &= follow(dynamic_target(rules), visit);
  for (const SchemaNode* part : rules.all_of) {
    if (should_continue(valid, visit)) valid &= apply(*part, visit);
  }
  if (!should_continue(valid, visit)) return false;
  if (!rules.any_of.empty()) valid &= check_alternatives(node, false, visit);
  if (!rules.one_of.empty()) valid &= check_alternatives(node, true, visit);
  if (rules.negated != nullptr && apply(*rules.negated, visit.quietly())) {
    valid = fail(visit, ViolationKind::negation, node);
  }
  if (rules.condition != nullptr) {
    const SchemaNode* outcome = try_branch(*rules.condition, visit) ? rules.then : rules.otherwise;
    if (outcome != nullptr) valid &= apply(*outcome, visit);
  }
  return valid;
}

const SchemaNode& Validator::dynamic_target(const Combinators& combinators) const {
  for (const DynamicAnchors* anchors : dynamic_scope_) {
    const auto outermost = anchors->find(combinators.dynamic_anchor);
    if (outermost != anchors->end()) return *outermost->second;
  }
  return *combinators.dynamic_reference;
}

bool Validator::follow(const SchemaNode& target, const Visit& visit) {
  constexpr std::size_t kStepsWorthKeeping = 500;
  // A verdict says nothing of what was evaluated, and may depend on the dynamic scope.
  if (visit.evaluated != nullptr || schema_.dynamic_anchors.size() > 1) return apply(target, visit);
  const std::pair key(visit.value, &target);
  const auto known = verdicts_.find(key);
  if (known != verdicts_.end() && (known->second || visit.found == nullptr)) return known->second;
  const std::size_t before = steps_;
  const bool valid = apply(target, visit);
  if (steps_ - before > kStepsWorthKeeping) verdicts_.emplace(key, valid);
  return valid;
}

// A branch may fail without fault, and then what it evaluated does not count.
bool Validator::try_branch(const SchemaNode& branch, const Visit& visit) {
  if (visit.evaluated == nullptr) return apply(branch, visit.quietly());
  Evaluated evaluated = *visit.evaluated;
  if (!apply(branch, {visit.value, visit.trail, nullptr, &evaluated})) return false;
  *visit.evaluated = std::move(evaluated);
  return true;
}

bool Validator::check_alternatives(const SchemaNode& node, bool exactly_one, const Visit& visit) {
  const auto& branches = exactly_one ? node.combinators->one_of : node.combinators->any_of;
  std::size_t matches = 0;
  for (const SchemaNode* branch : branches) {
    matches += try_branch(*branch, visit) ? 1 : 0;
    if (matches > 0 && !exactly_one && visit.evaluated == nullptr) break;
  }
  if (matches > 1 && exactly_one)
    return fail(visit, ViolationKind::two_alternatives, node, matches);
  if (matches > 0) return true;
  // While branches are compared, those inside them are only counted, or the cost would multiply.
  if (visit.found == nullptr || comparing_branches_) {
    return fail(visit, ViolationKind::no_alternative, node, branches.size());
  }
  explain_alternatives(branches, visit);
  return false;
}

void Validator::explain_alternatives(const std::vector<const SchemaNode*>& branches,
                                     const Visit& visit) {
  constexpr std::size_t kFaultsCompared = 50;
  std::vector<Violations> faults(branches.size());
  const std::size_t limit = std::exchange(limit_, kFaultsCompared);
  comparing_branches_ = true;
  for (std::size_t i = 0; i < branches.size(); ++i) {
    apply(*branches[i], {visit.value, visit.trail, &faults[i], nullptr});
  }
  comparing_branches_ = false;
  limit_ = limit;
  if (std::optional<Violation> common = common_fault(faults, visit.depth())) {
    visit.found->push_back(std::move(*common));
    return;
  }
  const std::size_t closest = closest_branch(faults, visit.depth());
  const std::size_t first = visit.found->size();
  apply(*branches[closest], visit);
  for (Violation& violation : std::span(*visit.found).subspan(first)) {
    if (!violation.alternative.empty()) continue;
    violation.alternative =
        fmt::format("none of {} alternatives fits; this is from number {}, the closest",
                    branches.size(), closest + 1);
  }
}

}  // namespace edgeutils::rulecheck
