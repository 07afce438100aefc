#include "tools/xdpgen/emit/nginx_variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "tools/xdpgen/emit/family.h"
#include "tools/xdpgen/emit/pipeline.h"

namespace edgeutils::xdpgen::emit {
namespace {

using FormulaKind = NginxFormula::Kind;

// So many variables, or parts of a pattern, fit in the 4,096 bytes of one string of nginx's.
constexpr std::size_t kMostInOneString = 180;

// In parts of a pattern. Whatever has a variable of its own is one.
std::size_t pattern_size(const NginxFormula& formula) {
  std::size_t size = 1;
  if (formula.kind == FormulaKind::odd_of) return size;
  for (const NginxFormula& part : formula.parts) size += pattern_size(part);
  return size;
}

template <typename Item>
void move_to_end(std::vector<Item>& to, std::vector<Item>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

bool is_test(const NginxFormula& formula) {
  return formula.kind == FormulaKind::text || formula.kind == FormulaKind::client;
}

// Makes `test` hold also where `other`, a test of the same thing, does.
void widen(NginxFormula& test, NginxFormula& other) {
  move_to_end(test.patterns, other.patterns);
  move_to_end(test.addresses, other.addresses);
  test.matches_empty = test.matches_empty || other.matches_empty;
}

// Turns "a and b" into "a and (b or c)" if `next` is "a and c", where b and c test the same thing.
// all() writes "a and b" as "not (not a or not b)".
bool absorb(NginxFormula& conjunction, NginxFormula& next) {
  if (conjunction.kind != FormulaKind::negation || next.kind != FormulaKind::negation) return false;
  NginxFormula& ours = conjunction.parts.front();
  NginxFormula& theirs = next.parts.front();
  if (ours.kind != FormulaKind::any_of || theirs.kind != FormulaKind::any_of) return false;
  const auto [a, b] =
      std::mismatch(ours.parts.begin(), ours.parts.end(), theirs.parts.begin(), theirs.parts.end());
  if (a == ours.parts.end() || b == theirs.parts.end() ||
      !std::equal(a + 1, ours.parts.end(), b + 1, theirs.parts.end()) ||
      a->kind != FormulaKind::negation || b->kind != FormulaKind::negation) {
    return false;
  }
  NginxFormula& test = a->parts.front();
  NginxFormula& other = b->parts.front();
  if (!is_test(test) || !is_test(other) || test.source != other.source) return false;
  widen(test, other);
  return true;
}

}  // namespace

NginxFormula NginxFormula::any(std::vector<NginxFormula> parts) {
  std::vector<NginxFormula> flat;
  for (NginxFormula& part : parts) {
    if (part.kind == Kind::any_of) {
      move_to_end(flat, part.parts);
    } else {
      flat.push_back(std::move(part));
    }
  }
  NginxFormula joined;
  std::map<std::string, std::size_t> tests;  // By source, which is empty for the client.
  for (NginxFormula& part : flat) {
    if (!joined.parts.empty() && absorb(joined.parts.back(), part)) continue;
    const std::size_t end = joined.parts.size();
    const std::size_t at = is_test(part) ? tests.try_emplace(part.source, end).first->second : end;
    if (at == end) {
      joined.parts.push_back(std::move(part));
    } else {
      widen(joined.parts[at], part);
    }
  }
  return joined.parts.size() == 1 ? std::move(joined.parts.front()) : std::move(joined);
}

NginxFormula NginxFormula::all(std::vector<NginxFormula> parts) {
  for (NginxFormula& part : parts) part = negation(std::move(part));
  return negation(any(std::move(parts)));
}

NginxFormula NginxFormula::negation(NginxFormula part) {
  if (part.kind == Kind::negation) return std::move(part.parts.front());
  NginxFormula negated{.kind = Kind::negation};
  negated.parts.push_back(std::move(part));
  return negated;
}

std::string NginxVariables::truth(const NginxFormula& formula) {
  switch (formula.kind) {
    case FormulaKind::variable: return formula.source;
    case FormulaKind::text: return text_truth(formula);
    case FormulaKind::client: return client_truth(formula);
    case FormulaKind::odd_of: break;
    default: return first_of({{formula, true}});
  }
  std::vector<std::string> inputs;
  inputs.reserve(formula.parts.size());
  for (const NginxFormula& part : formula.parts) inputs.push_back(truth(part));
  return map_in_groups(std::move(inputs), R"(default 0; "~^0*1(?:0*10*1)*0*$" 1;)");
}

// Each map reads the digits of some tests, end to end, and has a pattern for each of its choices.
std::string NginxVariables::first_of(std::vector<Choice> choices) {
  std::erase_if(choices, [](const Choice& choice) { return choice.first.is_false(); });
  while (!choices.empty() && !choices.back().second) choices.pop_back();
  if (choices.empty()) return "0";
  const FormulaKind kind = choices.front().first.kind;
  if (choices.size() == 1 && kind != FormulaKind::any_of && kind != FormulaKind::negation) {
    return truth(choices.front().first);
  }
  std::vector<std::string> verdicts;
  std::vector<std::string> inputs;
  std::string entries;
  const auto close_map = [&](std::string_view otherwise) {
    verdicts.push_back(
        map(join(inputs, "") + '.', fmt::format("default {};{}", otherwise, entries)));
    inputs.clear();
    entries.clear();
  };
  for (auto& [formula, verdict] : choices) {
    const NginxFormula small = fit_one_pattern(std::move(formula));
    if (inputs.size() + pattern_size(small) > kMostInOneString) close_map("-");
    entries += fmt::format("\n  \"~^{}\" {:d};", pattern_of(small, inputs), verdict);
  }
  close_map("0");
  return map_in_groups(std::move(verdicts), R"(default -; "~^-*1" 1; "~^-*0" 0;)");
}

// Gives parts of the formula variables of their own, until the rest is small enough.
NginxFormula NginxVariables::fit_one_pattern(NginxFormula formula) {
  if (pattern_size(formula) <= kMostInOneString) return formula;
  if (formula.kind == FormulaKind::negation) {
    return NginxFormula::negation(
        {.kind = FormulaKind::variable, .source = truth(formula.parts.front())});
  }
  std::vector<Choice> choices;
  choices.reserve(formula.parts.size());
  for (NginxFormula& part : formula.parts) choices.emplace_back(std::move(part), true);
  return {.kind = FormulaKind::variable, .source = first_of(std::move(choices))};
}

// The pattern only looks ahead, so that the next can start at the same place.
std::string NginxVariables::pattern_of(const NginxFormula& formula,
                                       std::vector<std::string>& inputs) {
  if (formula.kind == FormulaKind::negation) {
    return "(?!" + pattern_of(formula.parts.front(), inputs) + ')';
  }
  if (formula.kind == FormulaKind::any_of) {
    std::vector<std::string> parts;
    parts.reserve(formula.parts.size());
    for (const NginxFormula& part : formula.parts) parts.push_back(pattern_of(part, inputs));
    return parts.empty() ? "(?!)" : "(?=" + join(parts, "|") + ')';
  }
  const std::string variable = truth(formula);
  const auto place = std::ranges::find(inputs, variable) - inputs.begin();
  if (place == std::ssize(inputs)) inputs.push_back(variable);
  return fmt::format("(?=.{{{}}}1)", place);
}

// `entries` must give the same for the results of groups as for their members.
std::string NginxVariables::map_in_groups(std::vector<std::string> inputs,
                                          const std::string& entries) {
  while (inputs.size() > 1) {
    std::vector<std::string> results;
    std::string source;
    for (std::size_t at = 1; at <= inputs.size(); ++at) {
      source += inputs[at - 1];
      if (at % kMostInOneString != 0 && at != inputs.size()) continue;
      results.push_back(map(std::exchange(source, {}), entries));
    }
    inputs = std::move(results);
  }
  return inputs.front();
}

std::string NginxVariables::text_truth(const NginxFormula& test) {
  std::string entries = test.matches_empty ? "default 0; \"\" 1;" : "default 0;";
  std::set<std::string_view> seen;
  for (const std::string& pattern : test.patterns) {
    if (!seen.insert(pattern).second) continue;
    entries += fmt::format("{}\"~{}\" 1;", test.patterns.size() > 1 ? "\n  " : " ", pattern);
  }
  return map(test.source, entries);
}

std::string NginxVariables::client_truth(const NginxFormula& test) {
  std::string entries = "default 0;";
  for (const Prefix& prefix : prefixes_of(*expr::share({.addresses = test.addresses}))) {
    // nginx takes 0.0.0.0/0 and ::/0 for the default, so those are written as their halves.
    const std::vector<Prefix> parts = prefix.length > 0 ? std::vector{prefix}
                                                        : std::vector{Prefix::of(prefix.address, 1),
                                                                      Prefix::of(prefix.last(), 1)};
    for (const Prefix& part : parts) entries += "\n  " + to_string(part) + " 1;";
  }
  return define("geo", entries);
}

std::string NginxVariables::map(const std::string& source, const std::string& entries) {
  return define("map \"" + source + '"', entries);
}

std::string NginxVariables::define(const std::string& before_name, const std::string& body) {
  std::string& variable = names_[before_name + body];
  if (variable.empty()) {
    variable = fmt::format("${{edgeutils_{}}}", names_.size());
    definitions_ += fmt::format("{} $edgeutils_{} {{ {} }}\n", before_name, names_.size(), body);
  }
  return variable;
}

}  // namespace edgeutils::xdpgen::emit
