// What to check in a file, from the command line and from the policy.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/document/path.h"
#include "common/document/syntax.h"
#include "tools/rulecheck/values/value_formats.h"

namespace edgeutils::rulecheck {

struct ItemLimit {
  document::Path path;
  std::size_t count;
};

struct Reference {
  document::Path from;
  document::Path to;

  bool operator==(const Reference&) const = default;
};

struct FormatCheck {
  document::Path path;
  ValueFormat format;

  bool operator==(const FormatCheck&) const = default;
};

struct Checks {
  std::optional<document::Syntax> type;
  std::optional<bool> allow_empty;
  std::optional<bool> assert_formats;
  std::optional<bool> find_schemas;
  std::optional<bool> previous_revision;  // Whether --previous-rev applies to the file.
  std::optional<double> max_change;
  std::vector<std::string> schemas;
  std::vector<document::Path> required;
  std::vector<ItemLimit> min_items;
  std::vector<ItemLimit> max_items;
  std::vector<document::Path> unique;
  std::vector<Reference> references;
  std::vector<FormatCheck> formats;
  std::vector<std::string> allowed;   // Ids of findings that are shown but do not fail.
  std::vector<std::string> silenced;  // Ids of findings that are not shown.

  // Lists add up. A single setting, or a limit on the same path, gives way to the later one.
  void add(const Checks& later);
  [[nodiscard]] bool asks_about_content() const;             // By a type, a schema or a path.
  [[nodiscard]] std::vector<std::string> key_names() const;  // The last step of each path.
};

// These throw an Error at `where`.
document::Path parse_path(std::string_view text, const Location& where);
document::Syntax parse_syntax(std::string_view text, const Location& where);
std::string parse_finding_id(std::string_view text, const Location& where);

}  // namespace edgeutils::rulecheck
