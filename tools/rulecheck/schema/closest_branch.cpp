#include <algorithm>
#include <array>

#include "tools/rulecheck/schema/violation.h"

namespace edgeutils::rulecheck {
namespace {

const Violation* wrong_type(const Violations& branch, std::size_t depth) {
  const auto found = std::find_if(branch.begin(), branch.end(), [&](const Violation& violation) {
    return violation.kind == ViolationKind::type && violation.depth == depth;
  });
  return found != branch.end() ? &*found : nullptr;
}

// A "const" or "enum" on the value or one of its keys is how branches are usually told apart.
bool is_wrong_tag(const Violation& violation, std::size_t depth) {
  return violation.kind == ViolationKind::allowed && violation.depth <= depth + 1;
}

const Violation* wrong_tag_at(const Violations& branch, const Value* value) {
  const auto found = std::find_if(branch.begin(), branch.end(), [&](const Violation& violation) {
    return violation.kind == ViolationKind::allowed && violation.value == value;
  });
  return found != branch.end() ? &*found : nullptr;
}

// Whether some branch of the right type accepts what this one rejects as a tag.
bool tells_branches_apart(const std::vector<Violations>& branches, const Violation& tag,
                          std::size_t depth) {
  return std::any_of(branches.begin(), branches.end(), [&](const Violations& branch) {
    return wrong_type(branch, depth) == nullptr && wrong_tag_at(branch, tag.value) == nullptr;
  });
}

// Smaller is closer.
std::array<std::size_t, 5> distance(const std::vector<Violations>& branches,
                                    const Violations& branch, std::size_t depth) {
  std::size_t constants = 0;
  std::size_t shallow = 0;
  std::size_t tags = 0;
  for (const Violation& violation : branch) {
    const bool tag =
        is_wrong_tag(violation, depth) && tells_branches_apart(branches, violation, depth);
    if (tag) ++(violation.node->allowed[violation.detail].set.size() == 1 ? constants : tags);
    if (violation.depth == depth) ++shallow;
  }
  return {wrong_type(branch, depth) != nullptr ? 1U : 0U, constants, shallow + tags, tags,
          branch.size()};
}

}  // namespace

std::optional<Violation> common_fault(const std::vector<Violations>& branches, std::size_t depth) {
  std::vector<const Violations*> right_type;
  std::optional<Violation> fault;
  for (const Violations& branch : branches) {
    const Violation* type = wrong_type(branch, depth);
    if (type == nullptr) right_type.push_back(&branch);
    if (type != nullptr && !fault) fault = *type;
    if (type != nullptr) fault->also.emplace_back(type->node, 0);
  }
  if (right_type.empty()) return fault;
  if (right_type.size() == 1) return std::nullopt;
  // A tag that some branch accepts picks that branch, whatever else all of them reject.
  const Violations& closest = branches[closest_branch(branches, depth)];
  for (const Violation& tag : closest) {
    if (!is_wrong_tag(tag, depth) || tells_branches_apart(branches, tag, depth)) continue;
    if (closest.size() > 1 && tag.node->allowed[tag.detail].set.size() > 1) continue;
    fault = tag;
    for (const Violations* branch : right_type) {
      const Violation* same = wrong_tag_at(*branch, tag.value);
      if (same != nullptr) fault->also.emplace_back(same->node, same->detail);
    }
    return fault;
  }
  return std::nullopt;
}

std::size_t closest_branch(const std::vector<Violations>& branches, std::size_t depth) {
  std::vector<std::array<std::size_t, 5>> distances;
  distances.reserve(branches.size());
  for (const Violations& branch : branches) distances.push_back(distance(branches, branch, depth));
  return static_cast<std::size_t>(std::min_element(distances.begin(), distances.end()) -
                                  distances.begin());
}

}  // namespace edgeutils::rulecheck
