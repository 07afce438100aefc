#include "tools/regexcost/gate/policy.h"

#include <algorithm>
#include <array>

#include "common/base/text.h"

namespace edgeutils::regexcost {
namespace {

constexpr double kCostlyStepsForAByte = 100;
constexpr int kLargeProgramSize = 10'000;

// As in /^a+$/i. Slashes alone may be meant, but no slash can come before a ^ or after a $.
bool has_delimiters(std::string_view text) {
  const std::size_t closing = text.rfind('/');
  if (!text.starts_with('/') || closing == 0) return false;
  if (!std::all_of(text.begin() + closing + 1, text.end(), is_alpha)) return false;
  const std::string_view body = text.substr(1, closing - 1);
  return body.starts_with('^') || (body.ends_with('$') && !body.ends_with("\\$"));
}

}  // namespace

std::string_view problem_name(Problem problem) {
  constexpr std::array<std::string_view, 9> kNames = {
      "invalid-pattern", "superlinear", "unknown-growth", "too-many-steps", "not-re2",
      "large-program",   "costly",      "macro",          "delimiters"};
  return kNames.at(static_cast<std::size_t>(problem));
}

namespace {

std::vector<Objection> objections_in_full(const Entry& entry, const Verdict& verdict,
                                          const Policy& policy) {
  const Analysis& analysis = verdict.analysis;
  if (analysis.invalid) return {{Problem::invalid, Severity::error}};
  std::vector<Objection> found;
  const Degree max = policy.max.value_or(policy.require_re2 ? kExponential : 2);
  if (analysis.degree != kLinear) {
    found.push_back(
        {analysis.degree == kUnknown ? Problem::unknown_growth : Problem::superlinear,
         std::min(analysis.degree, kExponential) > max ? Severity::error : Severity::warning});
  }
  const Cost& cost = analysis.cost;
  if (policy.max_steps &&
      (analysis.degree == kUnknown || cost.steps > static_cast<double>(*policy.max_steps))) {
    found.push_back({Problem::too_many_steps, Severity::error});
  } else if (entry.engine == Engine::pcre2 && analysis.degree == kLinear &&
             cost.steps > kCostlyStepsForAByte * static_cast<double>(cost.bytes)) {
    found.push_back({Problem::costly, Severity::note});
  }
  if (entry.engine == Engine::re2 && verdict.re2.program_size > kLargeProgramSize) {
    found.push_back({Problem::large_program, Severity::warning});
  }
  if (policy.require_re2 && verdict.re2.rejection)
    found.push_back({Problem::not_re2, Severity::error});
  if (has_delimiters(entry.pattern.text)) found.push_back({Problem::delimiters, Severity::warning});
  if (entry.has_macro) found.push_back({Problem::macro, Severity::note});
  return found;
}

}  // namespace

std::vector<Objection> objections(const Entry& entry, const Verdict& verdict,
                                  const Policy& policy) {
  std::vector<Objection> found = objections_in_full(entry, verdict, policy);
  for (Objection& objection : found) {
    if (entry.only_warns) objection.severity = std::min(objection.severity, Severity::warning);
  }
  return found;
}

}  // namespace edgeutils::regexcost
