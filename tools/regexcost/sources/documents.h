#pragma once

#include "common/document/path.h"
#include "common/document/syntax.h"
#include "tools/regexcost/sources/entry.h"

namespace edgeutils::regexcost {

// A --path, and whether any file has had something there.
struct WantedPath {
  document::Path path;
  bool found = false;
};

// Reads the strings at `paths`. Without any, it reads records of `id`, `pattern` and `flags`, and
// the rulesets. `flags` is for patterns that have none of their own. Returns whether the file had
// any of these. Throws Error if it does not parse.
bool read_documents(const SharedFile& file, document::Syntax syntax, std::vector<WantedPath>& paths,
                    const Flags& flags, Harvest& harvest);

}  // namespace edgeutils::regexcost
