#pragma once

#include "common/base/error.h"
#include "common/io/input.h"
#include "tools/fpscan/command/options.h"

namespace edgeutils::fpscan {

// fpscan on captures, of which `first` is the first.
Exit run_on_captures(const Options& options, Input& first);

// Returns only by throwing.
Exit watch_live(const Options& options);

}  // namespace edgeutils::fpscan
