#include "tools/rulecheck/run/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/io/path.h"
#include "tools/rulecheck/input/previous.h"
#include "tools/rulecheck/input/splitter.h"
#include "tools/rulecheck/policy/targets.h"
#include "tools/rulecheck/report/reporter.h"
#include "tools/rulecheck/run/checker.h"

namespace edgeutils::rulecheck {
namespace {

Policy policy_for(const Options& options) {
  if (options.no_policy) return {};
  const std::optional<std::string> path = options.policy ? options.policy : find_policy();
  return path ? read_policy(*path) : Policy{};
}

SchemaOptions schema_options(const Options& options, const Policy& policy) {
  SchemaOptions all = options.schema;
  all.directories.insert(all.directories.begin(), policy.schema_directories.begin(),
                         policy.schema_directories.end());
  return all;
}

void check_usage(const Options& options, const std::vector<Target>& targets) {
  const auto is_standard_input = [](const Target& target) { return target.path == "-"; };
  if (options.operands.stdin_name &&
      std::none_of(targets.begin(), targets.end(), is_standard_input)) {
    throw Error("--stdin-name", "standard input is not being checked", "add - to the operands");
  }
  if (options.checks.max_change && !options.previous.given() && !options.each) {
    throw Error("--max-change", "there is nothing to compare with",
                "give --previous or --previous-rev too");
  }
  if (options.pass && (targets.size() > 1 || !targets[0].walked_path.empty())) {
    throw Error("--pass", "takes one input", "give one file, or none for standard input");
  }
  if (options.previous.path && targets.size() > 1 && !is_directory(*options.previous.path)) {
    throw Error("--previous", fmt::format("is one file, and there are {} to check", targets.size()),
                "give a directory of previous versions, or use --previous-rev");
  }
  if (options.previous.revision && targets[0].name == input_name("-")) {
    throw Error("--previous-rev", "standard input has no name to look up in git",
                "give it one with --stdin-name");
  }
}

// In a stream, a document replaces the one before it of the same name.
std::string stream_name(const Value& root) {
  const Value* name = root.find("name");
  return name != nullptr ? std::string(name->text()) : "default";
}

class Run {
 public:
  explicit Run(const Options& options)
      : options_(options),
        policy_(policy_for(options)),
        targets_(find_targets(options.operands, policy_)),
        previous_(options.previous, targets_),
        rulesets_(options),
        checker_(schema_options(options, policy_), rulesets_),
        reporter_(options.report, options.pass ? FindingReport::Stream::standard_error
                                               : FindingReport::Stream::standard_output) {}

  Exit check_all() {
    check_usage(options_, targets_);
    for (const Target& target : targets_) checker_.prepare(checks_for(target));
    if (options_.each) rulesets_.prepare_for_stream();
    Exit status = Exit::ok;
    for (const Target& target : targets_) {
      try {
        options_.each ? check_stream(target) : check_file(target);
      } catch (const Error& error) {
        status = std::max(status, report(error));
        reporter_.mark_incomplete();
        if (error.where().file.starts_with("--")) break;  // It would be the same for every file.
      }
    }
    report_across_files();
    status = std::max(status, reporter_.finish(plural(targets_.size(), "file")));
    if (status == Exit::ok) out::write(held_);
    return status;
  }

 private:
  [[nodiscard]] Checks checks_for(const Target& target) const {
    Checks checks = policy_.checks_for(target.policy_path);
    checks.add(options_.checks);
    if (options_.allow_empty) checks.allow_empty = true;
    if (options_.assert_formats) checks.assert_formats = true;
    if (!checks.type) checks.type = document::syntax_of_path(target.name);
    return checks;
  }

  void check_file(const Target& target) {
    const Checks checks = checks_for(target);
    Input input(target.path, Input::Bytes::exact);
    Source source{.name = target.name, .syntax = checks.type};
    Findings findings;
    try {
      std::string bytes = document::read_within_limit(input);
      if (options_.pass) held_ = bytes;
      source.text = text_of(std::move(bytes), source.name);
    } catch (const document::ParseError& error) {
      // What was not read cannot be passed on, whatever the policy allows.
      reporter_.add({parse_finding(error)}, source, options_.pass ? Checks{} : checks);
      return;
    }
    parse_source(source, findings);
    std::optional<Source> previous = previous_.of(target, source.syntax);
    checker_.check(source, previous ? &*previous : nullptr, checks, findings);
    reporter_.add(std::move(findings), source, checks);
  }

  void check_stream(const Target& target) {
    const Checks checks = checks_for(target);
    Input input(target.path);
    Splitter splitter(input, target.name, checks.type);
    std::map<std::string, Source> last_good = first_versions(target, splitter.is_yaml());
    const bool compares = options_.previous.given() || checks.max_change;
    bool any = false;
    bool inside_bad_document = false;
    while (std::optional<Source> source = splitter.next()) {
      any = true;
      if (inside_bad_document && is_space(source->text.front())) continue;
      Findings findings;
      parse_source(*source, findings);
      inside_bad_document = !source->is_parsed() && !splitter.is_yaml();
      const std::string name =
          source->documents.size() > 0 ? stream_name(source->documents.items()[0]) : "";
      const auto previous = last_good.find(name);
      checker_.check(*source, previous != last_good.end() ? &previous->second : nullptr, checks,
                     findings);
      const bool clean = reporter_.add(std::move(findings), *source, checks);
      if (clean && options_.pass) out::line(source->text);
      out::flush();
      if (clean && compares && source->is_parsed())
        last_good.insert_or_assign(name, std::move(*source));
    }
    if (any) return;
    Source nothing{.name = target.name, .documents = Value::array()};
    Findings findings;
    checker_.check(nothing, nullptr, checks, findings);
    reporter_.add(std::move(findings), nothing, checks);
  }

  [[nodiscard]] std::map<std::string, Source> first_versions(const Target& target, bool yaml) {
    std::map<std::string, Source> versions;
    std::optional<Source> previous =
        previous_.of(target, yaml ? std::optional(document::Syntax::yaml) : std::nullopt);
    if (!previous) return versions;
    for (Value& root : previous->documents.items()) {
      Source& version = versions[stream_name(root)];
      version = {.name = previous->name, .documents = Value::array(std::span(&root, 1))};
    }
    return versions;
  }

  void report_across_files() {
    reporter_.add(unused_globs(options_.operands, policy_, targets_), {policy_.file, policy_.text},
                  checks_for({}));
    Findings findings;
    rulesets_.finish(findings);
    for (Finding& finding : findings) {
      const auto target = std::find_if(targets_.begin(), targets_.end(), [&](const Target& one) {
        return one.name == finding.where.file;
      });
      reporter_.add({std::move(finding)}, {},
                    checks_for(target != targets_.end() ? *target : Target{}));
    }
  }

  const Options& options_;
  Policy policy_;
  std::vector<Target> targets_;
  PreviousVersions previous_;
  RulesetChecker rulesets_;
  Checker checker_;
  Reporter reporter_;
  std::string held_;  // The input under --pass, until it is known to be clean.
};

}  // namespace

Exit check_files(const Options& options) { return Run(options).check_all(); }

Exit check_expressions(const Options& options) {
  if (options.operands.paths != std::vector<std::string>{"-"}) {
    throw Error("-e", "takes the place of the input", "check files in a run of their own");
  }
  Findings findings;
  RulesetChecker(options).check_given_expressions(findings);
  Reporter reporter(options.report, FindingReport::Stream::standard_output);
  reporter.add(std::move(findings), {}, options.checks);
  return reporter.finish(plural(options.expressions.size(), "expression"));
}

}  // namespace edgeutils::rulecheck
