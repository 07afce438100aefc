#pragma once

#include <string>

#include "common/base/error.h"

namespace edgeutils::qsreplay {

// LMDB trusts its own pages, so a damaged one can crash it before any checksum of ours is seen.
// After this call, a crash names that likely cause and exits with `status`.
void explain_crashes(const std::string& directory, Exit status);

}  // namespace edgeutils::qsreplay
