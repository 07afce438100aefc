#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/rulecheck/rulesets/rule_checks.h"

namespace edgeutils::rulecheck {

// A literal string or here-document given to `expression` or `*_expression` in a cloudflare_*
// resource. One with ${...} or %{...} in it is not known until Terraform runs, and is left out.
struct EmbeddedExpression {
  std::string text;
  std::vector<std::size_t> offsets;  // In the file, of each byte of `text` and of its end.
  bool is_value = false;
};

inline bool is_terraform_source(std::string_view path) { return path.ends_with(".tf"); }

std::vector<EmbeddedExpression> expressions_in_hcl(std::string_view file_text);

void check_terraform_source(const std::string& file, std::string_view text,
                            const expr::Lists& lists, const rules::FindingSink& sink);
// Does nothing unless `root` is the output of `terraform show -json`.
void check_terraform_json(const document::Value& root, const RuleContext& context);

}  // namespace edgeutils::rulecheck
