#include "tools/rulecheck/previous.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/io/diagnostics.h"
#include "common/io/path.h"
#include "common/io/walk.h"
#include "common/process/process.h"

namespace edgeutils::rulecheck {
namespace {

// Takes one answer of `git cat-file --batch`: "HASH TYPE SIZE", then the content. Nothing if the
// object is missing.
std::optional<std::string_view> take_git_object(std::string_view& answers) {
  const std::string_view header = answers.substr(0, answers.find('\n'));
  answers.remove_prefix(std::min(answers.size(), header.size() + 1));
  const std::optional<std::uint64_t> size = to_unsigned(header.substr(header.rfind(' ') + 1));
  if (!size) return std::nullopt;
  const std::string_view content = answers.substr(0, *size);
  answers.remove_prefix(std::min(answers.size(), content.size() + 1));
  return content;
}

Source read_previous_file(const std::string& path) {
  Input input(path, Input::Bytes::exact);
  return {.name = input.name(),
          .text = text_of(document::read_within_limit(input), input.name()),
          .syntax = document::syntax_of_path(path)};
}

std::optional<Source> read_previous_revision(const std::string& revision, const std::string& path) {
  const std::string target = follow_links(path);
  const std::string name(base_name(target));
  if ((revision + name).find('\n') != std::string::npos) {
    throw Error(path, "git cannot be asked for a name with a line break", "rename it");
  }
  // On standard input, a revision cannot be mistaken for an option.
  const std::string questions = fmt::format("{0}^{{commit}}\n{0}:./{1}\n", revision, name);
  const ProcessResult git =
      run_process({.argv = {"git", "-C", parent_directory(target), "cat-file", "--batch"},
                   .in = std::string_view(questions),
                   .out = Collect{2 * document::kMaxBytes},
                   .err = Collect{}});
  if (!git.ending.ok()) {
    throw Error(path, fmt::format("git {}: {}", git.ending.describe(), trim(git.err)),
                "--previous-rev needs git, and files inside a repository");
  }
  std::string_view answers = git.out;
  if (!take_git_object(answers)) {
    throw Error("--previous-rev", fmt::format("git has no commit {}", quote(revision)),
                "check the name; a shallow clone may need to fetch it first");
  }
  const std::optional<std::string_view> content = take_git_object(answers);
  if (!content) return std::nullopt;
  const std::string label = revision + ":" + path;
  return Source{.name = label, .text = text_of(std::string(*content), label)};
}

std::optional<Source> read_previous(const Target& target, const Options& options) {
  if (options.previous_revision)
    return read_previous_revision(*options.previous_revision, target.name);
  if (!options.previous) return std::nullopt;
  if (!is_directory(*options.previous)) return read_previous_file(*options.previous);
  const std::string below =
      target.walked_path.empty() ? std::string(base_name(target.name)) : target.walked_path;
  const std::string path = walk_prefix(*options.previous) + below;
  if (real_path(path).empty()) return std::nullopt;
  return read_previous_file(path);
}

}  // namespace

std::optional<Source> previous_of(const Target& target, const Options& options,
                                  std::optional<document::Syntax> syntax) {
  std::optional<Source> previous = read_previous(target, options);
  if (!previous) {
    const bool expected = options.previous || options.previous_revision;
    if (expected && target.walked_path.empty())
      warn(target.name, "there is no previous version to compare with");
    return std::nullopt;
  }
  if (!previous->syntax) previous->syntax = syntax;
  Findings faults;
  parse_source(*previous, faults);
  if (previous->is_parsed()) return previous;
  const Finding& fault = faults.front();
  const std::string cause = "the previous version cannot be read: " + fault.message;
  if (options.previous && target.walked_path.empty())
    throw Error(fault.where, cause, "give the last good version");
  warn(fault.where, cause);  // The change being checked may be the one that mends it.
  return std::nullopt;
}

}  // namespace edgeutils::rulecheck
