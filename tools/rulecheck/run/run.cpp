#include "tools/rulecheck/run/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/io/path.h"
#include "tools/rulecheck/run/file_checker.h"

namespace edgeutils::rulecheck {
namespace {

Policy policy_for(const Options& options) {
  if (options.no_policy) return {};
  const std::optional<std::string> path = options.policy ? options.policy : find_policy();
  return path ? read_policy(*path) : Policy{};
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

void say_what_was_left_out(const FileChecker& checker) {
  if (checker.templates_skipped() > 0) {
    note(fmt::format("skipped {}; only rendered output can be checked",
                     plural(checker.templates_skipped(), "template")));
  }
  if (const std::size_t files = checker.schemas().files_passed_over(); files > 0) {
    note(fmt::format("{} a schema that was not applied; give --find-schemas to apply {}",
                     plural(files, "file") + (files == 1 ? " names" : " name"),
                     files == 1 ? "it" : "them"));
  }
}

}  // namespace

Exit check_files(const Options& options) {
  const Policy policy = policy_for(options);
  const std::vector<Target> targets = find_targets(options.operands, policy);
  check_usage(options, targets);
  Reporter reporter(options.report, options.pass ? FindingReport::Stream::standard_error
                                                 : FindingReport::Stream::standard_output);
  FileChecker checker(options, policy, targets, std::bind_front(&Reporter::add, &reporter));
  checker.prepare();
  Exit status = Exit::ok;
  for (const Target& target : targets) {
    try {
      checker.check(target);
    } catch (const Error& error) {
      status = std::max(status, report(error));
      reporter.mark_incomplete();
      if (error.where().file.starts_with("--")) break;  // It would be the same for every file.
    }
  }
  if (checker.templates_skipped() == targets.size()) {
    throw Error(targets.size() == 1 ? targets[0].name : "", "no file to check, only templates",
                "check what they render to, or give --type to read them as they are");
  }
  checker.finish();
  say_what_was_left_out(checker);
  status = std::max(status,
                    reporter.finish(plural(targets.size() - checker.templates_skipped(), "file")));
  if (status == Exit::ok) out::write(checker.held());
  return status;
}

Exit list_missing_schemas(Options options) {
  options.allow_empty = true;
  const Policy policy = policy_for(options);
  const std::vector<Target> targets = find_targets(options.operands, policy);
  FileChecker checker(options, policy, targets, [](const auto&...) { return true; });
  for (const Target& target : targets) {
    try {
      checker.check(target);
    } catch (const MissingSchemas&) {
      continue;  // The checker has listed them.
    }
  }
  for (const std::string& uri : checker.schemas().missing()) {
    if (!uri.starts_with("https://") && !uri.starts_with("http://")) continue;
    std::string path = mapped_path(uri, checker.schema_directories());
    if (!path.empty() && !document::syntax_of_path(path)) path += ".json";
    out::line(printable(uri) + (path.empty() ? "" : '\t' + printable(path)));
  }
  say_what_was_left_out(checker);
  return Exit::ok;
}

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
