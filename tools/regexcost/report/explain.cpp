#include "tools/regexcost/report/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/report/chart.h"
#include "tools/regexcost/report/reproduce.h"

namespace edgeutils::regexcost {
namespace {

std::string steps_text(double steps) {
  if (!std::isfinite(steps)) return ">1e308";
  return steps < 1e12 ? format_count(steps) : replace_all(fmt::format("{:.1e}", steps), "+", "");
}

std::string cost_text(const Cost& cost) {
  const bool projected = !cost.measured && std::isfinite(cost.steps);
  return fmt::format("{}{} steps on {}", projected ? "about " : "", steps_text(cost.steps),
                     format_size(cost.bytes));
}

std::string in_quotes(std::string_view text) {
  return '"' + printable(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"")) + '"';
}

std::string input_text(const Input& input) {
  std::vector<std::string> parts;
  for (const Stage& stage : input.stages) {
    if (!stage.prefix.empty()) parts.push_back(in_quotes(stage.prefix));
    parts.push_back(in_quotes(stage.pump) + " * n");
  }
  if (!input.suffix.empty()) parts.push_back(in_quotes(input.suffix));
  return join(parts, " + ");
}

std::string cause_text(const Entry& entry, const Analysis& analysis) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (const Node& repeat : analysis.guilty) {
    names.push_back(
        quote(entry.pattern.text.substr(repeat.span.begin, repeat.span.end - repeat.span.begin)));
    if (names.size() == kMostNamed) break;
  }
  const std::string repeats = names.empty() ? "the pattern" : join(names, " and ");
  if (analysis.degree == kLinear) return "the same text is read many times by " + repeats;
  if (analysis.degree == kExponential)
    return "the same text can be matched in ever more ways by " + repeats;
  if (analysis.degree == 2 && analysis.restarts) {
    return "only the search restarting: one attempt is linear, but each reads on through " +
           repeats;
  }
  return fmt::format("the same text can be shared out among {}{}", repeats,
                     analysis.restarts ? ", and the search restarts all along it" : "");
}

// Bars are on a log scale. RE2 reads each byte once.
void add_chart(const Verdict& verdict, std::vector<std::string>& details) {
  constexpr std::size_t kWidth = 20;
  constexpr double kMostDigits = 16;
  std::vector<Cost> rows = verdict.analysis.chart;
  if (rows.empty()) return;
  rows.push_back(verdict.analysis.cost);
  const double digits = std::clamp(std::log10(rows.back().steps), 1.0, kMostDigits);
  const auto cell = [&](double steps, bool measured) {
    return fmt::format("{:>8} {:<{}}",
                       (measured || !std::isfinite(steps) ? "" : "~") + steps_text(steps),
                       bar(std::log10(steps) / digits, kWidth), kWidth);
  };
  const bool re2 = !verdict.re2.rejection;
  details.push_back(fmt::format("{:>9} {:>8} {}", "bytes", "PCRE2",
                                re2 ? fmt::format("{:>{}}", "RE2", kWidth + 9) : ""));
  for (const Cost& row : rows) {
    details.push_back(fmt::format("{:>9} {} {}", format_integer(row.bytes),
                                  cell(row.steps, row.measured),
                                  re2 ? cell(static_cast<double>(row.bytes), true) : ""));
  }
  for (std::string& line : details) line.erase(line.find_last_not_of(' ') + 1);
}

std::string re2_text(const Re2Check& re2) {
  return re2.rejection ? "RE2: refuses it: " + re2.rejection->reason
                       : "RE2: accepts it, and runs in linear time";
}

std::vector<std::string> evidence(const Entry& entry, const Verdict& verdict) {
  const Analysis& analysis = verdict.analysis;
  if (!analysis.witness) return {};
  std::vector<std::string> details = {"cause: " + cause_text(entry, analysis),
                                      "witness: " + input_text(analysis.witness->input)};
  if (!entry.real_engine.empty()) {
    details.push_back(fmt::format(
        "measured: on PCRE2 without its optimisations, which backtracks much as {} does",
        entry.real_engine));
  }
  if (analysis.shortest > 0) {
    details.push_back(
        fmt::format("PCRE2 turns it down at once below {} bytes; the chart is without that check",
                    analysis.shortest));
  }
  if (!analysis.gave_up.empty()) details.push_back("it may be worse: " + analysis.gave_up);
  add_chart(verdict, details);
  details.push_back(re2_text(verdict.re2));
  details.push_back("reproduce: " + reproduce_command(entry.pattern, analysis, *analysis.witness,
                                                      verdict.optimized));
  return details;
}

void explain_growth(const Entry& entry, const Verdict& verdict, Finding& finding) {
  constexpr std::size_t kLongestShown = 200;
  const Analysis& analysis = verdict.analysis;
  finding.message =
      fmt::format("{} on {}, {}", growth_name(analysis.degree),
                  verdict.optimized ? "PCRE2" : "plain backtracking", cost_text(analysis.cost));
  finding.details = evidence(entry, verdict);
  if (const std::optional<Fix>& fix = verdict.fix) {
    if (fix->pattern.size() <= kLongestShown) finding.details.push_back("fix: " + fix->pattern);
    finding.hint = fmt::format("{}; measured again, that is {}, {}", fix->advice,
                               growth_name(fix->degree), cost_text(fix->cost));
  } else {
    finding.hint =
        "rewrite it so that a text can match in one way only, or limit the input's length";
  }
}

Span span_at(const Rejection& rejection, const Pattern& pattern) {
  const std::size_t at =
      std::min(rejection.offset, std::max<std::size_t>(pattern.text.size(), 1) - 1);
  return {at, at + 1};
}

}  // namespace

Span guilty_span(const Entry& entry, const Verdict& verdict) {
  const Analysis& analysis = verdict.analysis;
  if (analysis.invalid) return span_at(*analysis.invalid, entry.pattern);
  if (analysis.guilty.empty()) return {0, entry.pattern.text.size()};
  Span span = analysis.guilty[0].span;
  for (const Node& repeat : analysis.guilty) span.end = std::max(span.end, repeat.span.end);
  return span;
}

Finding explain(const Entry& entry, const Verdict& verdict, const Objection& objection,
                const Policy& policy) {
  const Analysis& analysis = verdict.analysis;
  const Rejection refusal = analysis.invalid.value_or(verdict.re2.rejection.value_or(Rejection{}));
  Finding finding{.id = std::string(problem_name(objection.problem)),
                  .severity = objection.severity};
  Span span = guilty_span(entry, verdict);
  switch (objection.problem) {
    case Problem::invalid:
      finding.message = fmt::format("{} refuses it: {}",
                                    entry.engine == Engine::re2 ? "RE2" : "PCRE2", refusal.reason);
      finding.hint = "correct the pattern";
      break;
    case Problem::superlinear: explain_growth(entry, verdict, finding); break;
    case Problem::costly:
      explain_growth(entry, verdict, finding);
      finding.hint = "smaller bounds cost less; --max-steps sets a limit";
      break;
    case Problem::unknown_growth:
      finding.message = "unknown growth: " + analysis.gave_up;
      finding.details = {re2_text(verdict.re2)};
      finding.hint = "split or simplify it, or accept it with --known FILE --update-known";
      break;
    case Problem::too_many_steps:
      finding.message =
          fmt::format("{}, where --max-steps allows {}",
                      analysis.degree == kUnknown ? "an unknown cost" : cost_text(analysis.cost),
                      format_integer(policy.max_steps.value_or(0)));
      if (analysis.degree == kLinear) finding.details = evidence(entry, verdict);
      finding.hint = "make it cheaper, or give the real limit on inputs with --length";
      break;
    case Problem::not_re2:
      span = span_at(refusal, entry.pattern);
      finding.message = "RE2 refuses it: " + refusal.reason;
      finding.hint = "do without that part, or test for it outside the pattern";
      break;
    case Problem::large_program:
      finding.message = fmt::format("linear on RE2, but a byte may cost all of its {} instructions",
                                    format_integer(verdict.re2.program_size));
      finding.hint = "lower its repeat counts, or split it";
      break;
    case Problem::macro:
      finding.message = "its %{macro} was judged as literal text";
      finding.hint = "check the pattern with the macro's value too, with -e";
      break;
    case Problem::delimiters:
      span = {0, 1};
      finding.message = "the slashes around it were judged as part of the pattern";
      finding.hint = "leave them out, and give any letters after them to --flags";
      break;
  }
  if (entry.named) finding.message = entry.id + ": " + finding.message;
  finding.where = entry.locate(span.begin);
  finding.excerpt = excerpt_at(entry.pattern.text, span.begin, span.end - span.begin);
  return finding;
}

}  // namespace edgeutils::regexcost
