#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/report/known.h"
#include "tools/pipesafe/lint/formats.h"

namespace edgeutils::pipesafe {

struct LintOptions {
  std::vector<std::string> paths;
  std::optional<FileKind> kind;
  FindingFormat format = FindingFormat::text;
  std::vector<std::string> silenced;  // Rule ids.
  bool strict = false;
  KnownOptions known;
};

Exit lint(const LintOptions& options);

// Adds the ids in a comma-separated list; throws for one that is no rule's.
void add_rule_ids(std::string_view list, const Location& where, std::vector<std::string>& ids);

}  // namespace edgeutils::pipesafe
