#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/expr/value_set.h"
#include "common/report/findings.h"
#include "tools/rulecheck/checks/checks.h"
#include "tools/rulecheck/input/previous.h"
#include "tools/rulecheck/policy/targets.h"
#include "tools/rulecheck/replay/options.h"
#include "tools/rulecheck/report/reporter.h"
#include "tools/rulecheck/schema/schema.h"

namespace edgeutils::rulecheck {

struct Options {
  Operands operands;
  Checks checks;
  SchemaOptions schema;
  FinderOptions finder;
  PreviousOptions previous;
  std::optional<std::string> policy;
  std::vector<std::string> expressions;
  expr::Lists lists;
  std::optional<std::string> tests;
  ReplayOptions replay;
  ReportOptions report;
  bool allow_empty = false;
  bool assert_formats = false;
  bool find_schemas = false;
  bool missing_schemas = false;
  bool no_policy = false;
  bool pass = false;
  bool each = false;
  bool init = false;
};

}  // namespace edgeutils::rulecheck
