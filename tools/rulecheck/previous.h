// Where the last good version of a file comes from.
#pragma once

#include <optional>

#include "tools/rulecheck/revision.h"
#include "tools/rulecheck/source.h"
#include "tools/rulecheck/targets.h"

namespace edgeutils::rulecheck {

class PreviousVersions {
 public:
  PreviousVersions(const Options& options, const std::vector<Target>& targets);

  // Parsed, as `syntax` unless its own name says otherwise. Nothing if no option asks for one, or
  // the file is new. One that is named and cannot be read is an Error.
  std::optional<Source> of(const Target& target, std::optional<document::Syntax> syntax);

 private:
  std::optional<Source> read(const Target& target);

  const Options& options_;
  std::optional<Revision> revision_;
};

}  // namespace edgeutils::rulecheck
