#include "tools/rulecheck/input/previous.h"

#include "common/io/diagnostics.h"
#include "common/io/path.h"
#include "common/process/walk.h"
#include "tools/rulecheck/input/file_names.h"

namespace edgeutils::rulecheck {
namespace {

Source read_previous_file(const std::string& path) {
  Input input(path, Input::Bytes::exact);
  return {.name = input.name(),
          .text = text_of(document::read_within_limit(input), input.name()),
          .syntax = syntax_by_name(path)};
}

}  // namespace

PreviousVersions::PreviousVersions(const PreviousOptions& options,
                                   const std::vector<Target>& targets)
    : options_(options) {
  if (!options.revision) return;
  std::vector<std::string> paths;
  paths.reserve(targets.size());
  for (const Target& target : targets) paths.push_back(target.name);
  revision_.emplace(*options.revision, std::move(paths));
}

std::optional<Source> PreviousVersions::read(const Target& target) {
  if (revision_) {
    std::optional<std::string> bytes = revision_->take(target.name);
    if (!bytes) return std::nullopt;
    const std::string label = options_.revision.value_or("") + ":" + target.name;
    return Source{.name = label, .text = text_of(std::move(*bytes), label)};
  }
  if (!options_.path) return std::nullopt;
  if (!is_directory(*options_.path)) return read_previous_file(*options_.path);
  const std::string below =
      target.walked_path.empty() ? std::string(base_name(target.name)) : target.walked_path;
  const std::string path = walk_prefix(*options_.path) + below;
  if (real_path(path).empty()) return std::nullopt;
  return read_previous_file(path);
}

std::optional<Source> PreviousVersions::of(const Target& target,
                                           std::optional<document::Syntax> syntax) {
  std::optional<Source> previous = read(target);
  if (!previous) {
    if (options_.given() && target.walked_path.empty())
      warn(target.name, "there is no previous version to compare with");
    return std::nullopt;
  }
  if (!previous->syntax) previous->syntax = syntax;
  Findings faults;
  parse_source(*previous, faults);
  if (previous->is_parsed()) return previous;
  const Finding& fault = faults.front();
  const std::string cause = "the previous version cannot be read: " + fault.message;
  if (options_.path && target.walked_path.empty())
    throw Error(fault.where, cause, "give the last good version");
  warn(fault.where, cause);  // The change being checked may be the one that mends it.
  return std::nullopt;
}

}  // namespace edgeutils::rulecheck
