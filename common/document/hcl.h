// The literal parts of HCL, the language of Terraform's .tf files. Nothing is evaluated.
#pragma once

#include <string>
#include <string_view>

#include "common/document/parse.h"

namespace edgeutils::document {

// The key under which a block keeps its labels, as an array of strings.
inline constexpr std::string_view kHclLabels = "$labels";

// An object with a member for each attribute, and an array of objects for each type of block.
// A value that is not a literal becomes a computed value.
Value parse_hcl(std::string_view text, const ParseOptions& options = {});

// What to give SourceMap in place of the file's text. It has a blank for the first sign of each $${
// and %%{, which stands for no character of its string.
std::string hcl_for_source_map(std::string_view text);

// A computed value stands for one that only Terraform can work out. It keeps its source text, and
// the literal objects inside it, as in concat([{a = 1}], var.more).
Value computed_value(Position position, std::string_view source = {}, Value objects = {});
bool is_computed(const Value& value);
std::string_view computed_source(const Value& value);
std::span<const Value> objects_in_computed(const Value& value);

}  // namespace edgeutils::document
