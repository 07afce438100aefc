#include "tools/rulecheck/rulesets/checker.h"

#include <fmt/core.h>

#include <map>
#include <memory>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/rules/embedded_lists.h"
#include "tools/rulecheck/replay/replay.h"
#include "tools/rulecheck/replay/request_tests.h"
#include "tools/rulecheck/rulesets/links.h"
#include "tools/rulecheck/rulesets/rule_checks.h"
#include "tools/rulecheck/rulesets/terraform.h"

namespace edgeutils::rulecheck {
namespace {

// The cap is for each id and severity, or a flood of warnings would hide the error after it.
rules::FindingSink appending_to(Findings& findings) {
  auto counts = std::make_shared<std::map<std::pair<std::string, Severity>, std::size_t>>();
  return [&findings, counts](Finding finding) {
    if (++(*counts)[{finding.id, finding.severity}] > kMaxFindings) return;
    findings.push_back(std::move(finding));
  };
}

std::vector<rules::Ruleset> rulesets_in(const Source& source, const RuleContext& context) {
  std::vector<rules::Ruleset> found;
  for (const Value& root : source.documents.items()) {
    for (const Value* object : rules::find_rulesets(root)) {
      expr::Lists lists = context.lists;
      try {
        lists.merge(rules::embedded_lists(*object, source.name));
      } catch (const Error& error) {
        context.sink(to_finding(error, "invalid-ruleset"));
      }
      found.push_back(rules::check_ruleset(*object, context.source, lists, context.sink));
    }
  }
  return found;
}

const rules::Ruleset* earlier_version(const rules::Ruleset& ruleset,
                                      const std::vector<rules::Ruleset>& previous) {
  for (const rules::Ruleset& each : previous) {
    if (previous.size() == 1 || reference_name(each) == reference_name(ruleset)) return &each;
  }
  return nullptr;
}

// Null if every rule can be run.
const rules::Rule* first_unreadable_rule(const std::vector<rules::Ruleset>& rulesets) {
  for (const rules::Ruleset& ruleset : rulesets) {
    for (const rules::Rule& rule : ruleset.rules) {
      const bool counts =
          !rule.ratelimit || !rule.ratelimit->counting || rule.ratelimit->counting->expression;
      if (!counts || (!rule.match.expression && !rule.match.filter)) return &rule;
    }
  }
  return nullptr;
}

void require_regular_file(const char* option, const std::string& path) {
  if (path != "-" && Input(path).is_regular_file()) return;
  throw Error(option, "--each reads it again for every document, so it cannot be a pipe",
              "save it to a file first");
}

}  // namespace

void RulesetChecker::prepare_for_stream() const {
  for (const std::string& path : options_.replay.traffic) require_regular_file("--traffic", path);
  if (!options_.replay.traffic.empty()) replay({}, nullptr, options_.replay);
  if (!options_.tests) return;
  require_regular_file("--tests", *options_.tests);
  run_request_tests(*options_.tests, {}, [](const Finding&) {});
}

void RulesetChecker::check_terraform(const Source& source, Findings& findings) const {
  check_terraform_source(source.name, source.text, options_.lists, appending_to(findings));
}

void RulesetChecker::check(const Source& source, const Source* previous, Findings& findings) {
  const rules::Source places(source.name, source.text, source.first_line);
  const rules::FindingSink sink = appending_to(findings);
  const RuleContext context{places, options_.lists, sink};
  for (const Value& root : source.documents.items()) check_terraform_json(root, context);

  std::vector<rules::Ruleset> earlier;
  if (previous != nullptr) {
    const rules::FindingSink ignore = [](const Finding&) {};
    earlier = rulesets_in(*previous, {rules::Source(previous->name, ""), options_.lists, ignore});
    has_previous_ = true;
  }
  for (rules::Ruleset& ruleset : rulesets_in(source, context)) {
    check_options(ruleset, context);
    check_order(ruleset, context);
    if (const rules::Ruleset* before = earlier_version(ruleset, earlier)) {
      check_first_uses(ruleset, *before, context);
    }
    rulesets_.push_back(std::move(ruleset));
  }
  std::move(earlier.begin(), earlier.end(), std::back_inserter(previous_));
  if (!options_.each) return;
  if (rulesets_.empty() && has_requests()) {
    sink({.id = "invalid-ruleset",
          .where = {source.name, source.first_line},
          .message = "this document is no ruleset, so it cannot be vetted",
          .hint = "see edgeutils-ruleset(5)"});
  } else {
    run_requests(findings);
  }
  rulesets_.clear();
  previous_.clear();
  has_previous_ = false;
}

void RulesetChecker::finish(Findings& findings) {
  if (options_.each) return;
  check_links(rulesets_, appending_to(findings));
  run_requests(findings);
}

void RulesetChecker::run_requests(Findings& findings) {
  if (!has_requests()) return;
  if (rulesets_.empty()) {
    throw Error(options_.tests ? "--tests" : "--traffic", "no ruleset was found to run it through",
                "give a file that edgeutils-ruleset(5) describes, or -e EXPR");
  }
  // The rule's own finding may be one that the policy allows.
  if (const rules::Rule* rule = first_unreadable_rule(rulesets_)) {
    return findings.push_back(
        {.id = "untested-rule",
         .where = rule->where,
         .message = fmt::format("rule {} cannot be read, so no request was run", quote(rule->id)),
         .hint = "correct that rule first"});
  }
  if (options_.tests) run_request_tests(*options_.tests, rulesets_, appending_to(findings));
  if (options_.replay.traffic.empty()) return;
  const rules::Rule* lost = first_unreadable_rule(previous_);
  if (lost != nullptr) {
    warn(lost->where,
         fmt::format("the previous rule {} cannot be read, so verdicts are not compared",
                     quote(lost->id)));
  }
  const bool compares = has_previous_ && lost == nullptr;
  const ReplayResult result = replay(rulesets_, compares ? &previous_ : nullptr, options_.replay);
  add_replay_findings(result, options_.replay, appending_to(findings));
  if (!options_.pass) print_replay(result, options_.format);
}

void RulesetChecker::check_given_expressions(Findings& findings) {
  const rules::FindingSink sink = appending_to(findings);
  rules::Ruleset& ruleset = rulesets_.emplace_back(rules::Ruleset{.name = "-e", .where = "-e"});
  for (const std::string& text : options_.expressions) {
    const rules::Source source("-e",
                               [&](std::size_t offset) { return locate("-e", text, offset); });
    ruleset.rules.push_back(
        {.id = fmt::format("rule-{}", ruleset.rules.size() + 1),
         .action = rules::Action::block,
         .action_name = "block",
         .match = check_lone_expression(text, {source, options_.lists, sink}, false),
         .where = "-e"});
  }
  run_requests(findings);
}

}  // namespace edgeutils::rulecheck
