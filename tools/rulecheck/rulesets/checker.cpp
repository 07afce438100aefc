#include "tools/rulecheck/rulesets/checker.h"

#include <fmt/core.h>

#include "common/rules/embedded_lists.h"
#include "common/rules/lists.h"
#include "tools/rulecheck/replay/request_tests.h"
#include "tools/rulecheck/reporter.h"
#include "tools/rulecheck/rulesets/links.h"
#include "tools/rulecheck/rulesets/rule_checks.h"
#include "tools/rulecheck/rulesets/terraform.h"

namespace edgeutils::rulecheck {
namespace {

rules::FindingSink appending_to(Findings& findings) {
  return [&findings](Finding finding) {
    if (findings.size() < kMaxFindings) findings.push_back(std::move(finding));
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

bool is_sound(const rules::Ruleset& ruleset) {
  return std::all_of(ruleset.rules.begin(), ruleset.rules.end(), [](const rules::Rule& rule) {
    const bool counts =
        !rule.ratelimit || !rule.ratelimit->counting || rule.ratelimit->counting->expression;
    return (rule.match.expression || rule.match.filter) && counts;
  });
}

}  // namespace

void declare_ruleset_options(Command& command, RulesetOptions& options) {
  command.option("-e,--expression", "EXPR", options.expressions,
                 "Check this rule expression, and read no file");
  command
      .handler(
          "--list", "NAME=FILE",
          [&options](std::string_view text, const Location& where) {
            rules::add_list(options.lists, text, where);
          },
          "Read the list that rules call $NAME")
      .repeatable();
  command.option("--max-blocked", "SHARE", options.max_blocked, parse_share,
                 "Fail if the rulesets block more of the traffic than this");
  command.option("--samples", "N", options.samples, "Matching lines to show per rule (default 3)");
  command.option("--tests", "FILE", options.tests,
                 "Requests, each with the verdict that it must get");
}

bool RulesetChecker::reads_as_text(const std::string& path) const { return path.ends_with(".tf"); }

void RulesetChecker::check_text(const Source& source, Findings& findings) {
  check_terraform_source(source.name, source.text, own_.lists, appending_to(findings));
}

void RulesetChecker::check(const Source& source, const Source* previous, Findings& findings) {
  const rules::Source places(source.name, source.text, source.first_line);
  const rules::FindingSink sink = appending_to(findings);
  const RuleContext context{places, own_.lists, sink};
  for (const Value& root : source.documents.items()) check_terraform_json(root, context);

  std::vector<rules::Ruleset> earlier;
  if (previous != nullptr) {
    const rules::FindingSink ignore = [](const Finding&) {};
    earlier = rulesets_in(*previous, {rules::Source(previous->name, ""), own_.lists, ignore});
    has_previous_ = true;
  }
  for (rules::Ruleset& ruleset : rulesets_in(source, context)) {
    check_options(ruleset, context);
    check_order(ruleset, context);
    if (const rules::Ruleset* before = earlier_version(ruleset, earlier)) {
      check_first_uses(ruleset, *before, context);
    }
    unsound_ = unsound_ || !is_sound(ruleset);
    rulesets_.push_back(std::move(ruleset));
  }
  for (rules::Ruleset& ruleset : earlier) {
    if (is_sound(ruleset)) previous_.push_back(std::move(ruleset));
  }
  if (!general_.each) return;
  if (rulesets_.empty() && (general_.traffic || own_.tests)) {
    sink({.id = "invalid-ruleset",
          .where = {source.name, source.first_line},
          .message = "this document is no ruleset, so it cannot be vetted",
          .hint = "see edgeutils-ruleset(5)"});
  } else {
    exercise(findings);
  }
  rulesets_.clear();
  previous_.clear();
  has_previous_ = unsound_ = false;
}

void RulesetChecker::finish(Findings& findings) {
  if (general_.each) return;
  check_links(rulesets_, appending_to(findings));
  exercise(findings);
}

void RulesetChecker::exercise(Findings& findings) {
  const ReplayOptions options{general_.traffic.value_or(""), general_.log_format, own_.max_blocked,
                              own_.samples};
  if (options.max_blocked && options.traffic.empty()) {
    throw Error("--max-blocked", "needs traffic to measure", "add --traffic FILE");
  }
  if (unsound_ || (options.traffic.empty() && !own_.tests)) return;
  if (rulesets_.empty()) {
    throw Error(own_.tests ? "--tests" : "--traffic", "no ruleset was found to run it through",
                "give a file that edgeutils-ruleset(5) describes, or -e EXPR");
  }
  if (own_.tests) run_request_tests(*own_.tests, rulesets_, appending_to(findings));
  if (options.traffic.empty()) return;
  if (general_.each) require_rereadable(options);
  const ReplayResult result = replay(rulesets_, has_previous_ ? &previous_ : nullptr, options);
  add_replay_findings(result, options, appending_to(findings));
  if (!general_.pass) print_replay(result, general_.format);
}

Exit RulesetChecker::check_given_expressions() {
  if (general_.paths != std::vector<std::string>{"-"} || general_.pass || general_.each) {
    throw Error("-e", "takes the place of the input", "check files in a run of their own");
  }
  Findings findings;
  const rules::FindingSink sink = appending_to(findings);
  rules::Ruleset& ruleset = rulesets_.emplace_back(rules::Ruleset{.name = "-e", .where = "-e"});
  for (const std::string& text : own_.expressions) {
    const rules::Source source("-e",
                               [&](std::size_t offset) { return locate("-e", text, offset); });
    ruleset.rules.push_back(
        {.id = fmt::format("rule-{}", ruleset.rules.size() + 1),
         .action = rules::Action::block,
         .action_name = "block",
         .match = check_lone_expression(text, {source, own_.lists, sink}, false),
         .where = "-e"});
  }
  unsound_ = !is_sound(ruleset);
  exercise(findings);
  Reporter reporter(general_);
  reporter.add(std::move(findings), {}, general_.checks);
  return reporter.finish(0);
}

}  // namespace edgeutils::rulecheck
