#include "tools/rulecheck/run/init.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "tools/rulecheck/input/file_names.h"
#include "tools/rulecheck/policy/suggestions.h"
#include "tools/rulecheck/run/file_checker.h"

namespace edgeutils::rulecheck {
namespace {

constexpr const char* kSchemaCopies = ".schemas";

std::string settings_for_a_tree() {
  return fmt::format(R"(
# Local copies of remote schemas. `rulecheck --missing-schemas .` lists those to download.
schema-dir = {{ "https://" = "{0}", "http://" = "{0}" }}
exclude = ["/{0}/"]

[[check]]
find-schemas = true
previous-rev = false # People change the shape of their own files on purpose.

# Name the files that a program writes, to have --previous-rev compare them.
# [[check]]
# files = ["generated/"]
# previous-rev = true
)",
                     kSchemaCopies);
}

std::string block_for_named_file(const Target& target, const Options& options) {
  Source source{.name = target.name,
                .syntax = options.checks.type ? options.checks.type : syntax_by_name(target.name)};
  if (source.is_terraform()) return {};
  Input input(target.path, Input::Bytes::exact);
  source.text = text_of(document::read_within_limit(input), source.name, source.syntax);
  Findings faults;
  parse_source(source, faults);
  if (source.is_parsed()) check_not_empty(source, faults);
  if (!faults.empty()) throw Refusal(faults[0].where, faults[0].message, "--init needs good files");
  return suggested_block(source, target.policy_path) + "previous-rev = true\n";
}

// The policy allows the faults that a tree has today, so that it can be adopted, but none in a
// ruleset.
std::string allowances_for_a_tree(const std::vector<Target>& targets, Options options,
                                  const Policy& policy) {
  const std::set<std::string> allowable = {"syntax", "duplicate-key", "empty",
                                           "limit",  "unknown-type",  "schema"};
  options.find_schemas = true;
  std::set<std::string> ids;
  FileChecker checker(options, policy, targets, [&](const Findings& findings, const auto&...) {
    for (const Finding& finding : findings) {
      if (allowable.contains(finding.id)) ids.insert(finding.id);
    }
    return true;
  });
  std::map<std::string, std::vector<std::string>> faulty;
  std::vector<std::string> paths;
  std::size_t faulty_files = 0;
  for (const Target& target : targets) {
    checker.check(target);
    paths.push_back(target.policy_path);
    faulty_files += ids.empty() ? 0 : 1;
    for (const std::string& id : std::exchange(ids, {})) faulty[id].push_back(target.policy_path);
  }
  if (faulty_files > 0) {
    note(fmt::format("the policy allows the faults of {} until you mend them",
                     plural(faulty_files, "file")));
  }
  return allowances(faulty, paths);
}

}  // namespace

Exit print_starting_policy(const Options& options) {
  const Policy here{
      .file = std::string(kPolicyName),
      .directory = real_directory("."),
      .excluded = {{"", Glob(fmt::format("/{}/", kSchemaCopies)), {}}},
      .schema_directories = {{"https://", kSchemaCopies}, {"http://", kSchemaCopies}}};
  std::vector<Target> walked;
  std::string named;
  for (const Target& target : find_targets(options.operands, here)) {
    if (target.name != input_name("-") && target.policy_path.empty()) {
      throw Error(target.name, "is outside the working directory, where the policy would apply",
                  "run --init from a directory above it");
    }
    const std::vector<std::string>& operands = options.operands.paths;
    if (std::find(operands.begin(), operands.end(), target.path) != operands.end()) {
      named += block_for_named_file(target, options);
    } else {
      walked.push_back(target);
    }
  }
  std::string policy = "# A starting point; see rulecheck.toml(5).\nformat = 1\n";
  if (!walked.empty())
    policy += settings_for_a_tree() + allowances_for_a_tree(walked, options, here);
  if (!named.empty()) policy += "\n# Set each limit to what the file's readers can take." + named;
  out::write(policy);
  if (out::is_terminal()) note("to use this, save it as rulecheck.toml");
  return Exit::ok;
}

}  // namespace edgeutils::rulecheck
