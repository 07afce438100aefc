// Where the last good version of a file comes from.
#pragma once

#include <optional>

#include "tools/rulecheck/input/revision.h"
#include "tools/rulecheck/input/source.h"
#include "tools/rulecheck/input/target.h"

namespace edgeutils::rulecheck {

struct PreviousOptions {
  std::optional<std::string> path;      // A file, or a directory of them.
  std::optional<std::string> revision;  // Of git.

  [[nodiscard]] bool given() const { return path || revision; }
};

class PreviousVersions {
 public:
  PreviousVersions(const PreviousOptions& options, const std::vector<Target>& targets);

  // Parsed, as `syntax` unless its own name says otherwise. Nothing if no option asks for one, or
  // the file is new. One that is named and cannot be read is an Error.
  std::optional<Source> of(const Target& target, std::optional<document::Syntax> syntax);

 private:
  std::optional<Source> read(const Target& target);

  const PreviousOptions& options_;
  std::optional<Revision> revision_;
};

}  // namespace edgeutils::rulecheck
