// How the checks treat what Terraform has yet to compute: as neither right nor wrong.
#pragma once

#include <cstddef>

#include "common/rules/read.h"
#include "common/rules/terraform.h"

namespace edgeutils::rulecheck {

inline constexpr std::string_view kComputedPart = "a value that Terraform computes";

bool holds_computed(const document::Value& value);  // At any depth.
bool has_computed_action(const rules::Rule& rule);  // Then it may be a skip.

// Passes on every finding but those about a computed value. A misspelt action becomes an error,
// since the provider takes only the actions that it lists.
rules::FindingSink terraform_sink(const rules::TerraformResources& resources,
                                  const rules::FindingSink& sink);
// Marks each rule whose effect is not known yet, so that no proof or replay relies on it.
void mark_computed_rules(rules::Ruleset& ruleset);

struct ExpressionCount {
  std::size_t all = 0;
  std::size_t computed = 0;

  void add(const rules::TerraformResources& resources);
};

}  // namespace edgeutils::rulecheck
