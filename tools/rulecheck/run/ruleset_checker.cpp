#include "tools/rulecheck/run/ruleset_checker.h"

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

rules::TerraformResources terraform_in(const Source& source) {
  if (source.is_terraform()) return rules::read_terraform_source(source.text, source.name);
  rules::TerraformResources all;
  for (const Value& root : source.documents.items()) {
    rules::TerraformResources more = rules::read_terraform_json(root);
    std::move(more.rulesets.begin(), more.rulesets.end(), std::back_inserter(all.rulesets));
    std::move(more.others.begin(), more.others.end(), std::back_inserter(all.others));
  }
  return all;
}

// Reads each ruleset of a file, and runs the checks that need no other ruleset.
std::vector<rules::Ruleset> rulesets_in(const Source& source,
                                        const rules::TerraformResources& terraform,
                                        const RuleContext& context) {
  std::vector<const Value*> objects;
  for (const Value& root : source.documents.items()) {
    for (const Value* object : rules::find_rulesets(root)) objects.push_back(object);
  }
  for (const Value& object : terraform.rulesets) objects.push_back(&object);
  std::vector<rules::Ruleset> found;
  for (const Value* object : objects) {
    expr::Lists lists = context.lists;
    try {
      lists.merge(rules::embedded_lists(*object, source.name));
    } catch (const Error& error) {
      context.sink(to_finding(error, "invalid-ruleset"));
    }
    found.push_back(rules::check_ruleset(*object, context.source, lists, context.sink));
    if (!terraform.rulesets.empty()) mark_computed_rules(found.back());
    check_cloudflare_api(found.back(), *object, context);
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
      if (rule.edge_only_option == kComputedPart) continue;  // It is left out as untested.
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

void RulesetChecker::check(const Source& source, const Source* previous, Findings& findings) {
  const std::string hcl = source.is_terraform() ? document::hcl_for_source_map(source.text) : "";
  const rules::Source places(source.name, hcl.empty() ? source.text : hcl, source.first_line);
  const rules::TerraformResources terraform = terraform_in(source);
  const rules::FindingSink append = appending_to(findings);
  const rules::FindingSink sink = terraform_sink(terraform, append);
  const RuleContext context{places, options_.lists, sink};
  terraform_expressions_.add(terraform);
  for (const Value& other : terraform.others) check_expressions_below(other, context, false);

  std::vector<rules::Ruleset> earlier;
  if (previous != nullptr) {
    const rules::FindingSink ignore = [](const Finding&) {};
    earlier = rulesets_in(*previous, terraform_in(*previous),
                          {rules::Source(previous->name, ""), options_.lists, ignore});
    has_previous_ = true;
  }
  for (rules::Ruleset& ruleset : rulesets_in(source, terraform, context)) {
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
  if (terraform_expressions_.computed > 0) {
    note(
        fmt::format("{} of {} in Terraform could not be read, as Terraform computes them; check "
                    "the output of `terraform show -json` too",
                    format_integer(terraform_expressions_.computed),
                    plural(terraform_expressions_.all, "expression")));
  }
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
  if (!options_.pass) print_replay(result, options_.report.format);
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
         .match = check_lone_expression(Value::string(text), {source, options_.lists, sink}, false),
         .where = "-e"});
  }
  run_requests(findings);
}

}  // namespace edgeutils::rulecheck
