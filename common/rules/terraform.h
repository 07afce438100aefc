// Cloudflare's resources in Terraform: in .tf files, and in what `terraform show -json` prints.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "common/document/hcl.h"

namespace edgeutils::rules {

inline bool is_terraform_source(std::string_view path) { return path.ends_with(".tf"); }

// Each value has the position that it had in the file. Where Terraform has yet to work one out,
// there is a computed value (see hcl.h).
struct TerraformResources {
  // Each cloudflare_ruleset, of provider 4 or 5, in the shape that Cloudflare's API gives it.
  std::vector<document::Value> rulesets;
  std::vector<document::Value> others;  // The attributes of each other cloudflare_* resource.
};

// Throws ParseError, unless the text has no word of Cloudflare.
TerraformResources read_terraform_source(std::string_view text, const std::string& file);
// Gives nothing unless `root` is a plan or a state.
TerraformResources read_terraform_json(const document::Value& root);

// Visits each member named `expression` or `*_expression`, at any depth, that is text or computed.
// `is_value` says that it may be a value, as in a rewrite, and need not be a condition.
using ExpressionVisitor = std::function<void(const document::Value& expression, bool is_value)>;
void visit_expressions(const document::Value& value, const ExpressionVisitor& visit,
                       bool are_values = false);

}  // namespace edgeutils::rules
