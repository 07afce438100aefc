#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/expr/value_set.h"
#include "common/report/findings.h"
#include "tools/rulecheck/checks.h"
#include "tools/rulecheck/replay/options.h"
#include "tools/rulecheck/schema/schema.h"

namespace edgeutils::rulecheck {

struct Options {
  std::vector<std::string> paths;
  Checks checks;
  SchemaOptions schema;
  std::optional<std::string> previous;
  std::optional<std::string> previous_revision;
  std::optional<std::string> policy;
  std::optional<std::string> stdin_name;
  std::vector<std::string> expressions;
  expr::Lists lists;
  std::optional<std::string> tests;
  ReplayOptions replay;
  FindingFormat format = FindingFormat::text;
  bool allow_empty = false;
  bool assert_formats = false;
  bool no_policy = false;
  bool strict = false;
  bool pass = false;
  bool each = false;
  bool init = false;
};

}  // namespace edgeutils::rulecheck
