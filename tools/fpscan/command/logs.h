#pragma once

#include "common/io/input.h"
#include "tools/fpscan/command/options.h"

namespace edgeutils::fpscan {

// Looks at the start of `input`, and leaves it unread.
bool is_access_log(const Options& options, Input& input);

// fpscan on access logs, of which `first` is the first.
Exit run_on_logs(const Options& options, Input& first);

}  // namespace edgeutils::fpscan
