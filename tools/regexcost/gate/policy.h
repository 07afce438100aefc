#pragma once

#include "common/report/findings.h"
#include "tools/regexcost/gate/verdict.h"

namespace edgeutils::regexcost {

struct Policy {
  std::optional<Degree> max;  // Default: n^2, or any under require_re2.
  std::optional<std::uint64_t> max_steps;
  bool require_re2 = false;
};

enum class Problem : std::uint8_t {
  invalid,
  superlinear,
  unknown_growth,
  too_many_steps,
  not_re2,
  large_program,
  costly,
  macro,
  delimiters,
};

// The id of its finding, such as "superlinear".
std::string_view problem_name(Problem problem);

struct Objection {
  Problem problem;
  Severity severity;
};

std::vector<Objection> objections(const Entry& entry, const Verdict& verdict, const Policy& policy);

}  // namespace edgeutils::regexcost
