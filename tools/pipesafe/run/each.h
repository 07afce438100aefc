#pragma once

#include "tools/pipesafe/run/run.h"

namespace edgeutils::pipesafe {

// `pipesafe run --each`: a run for each change in the stream of documents on standard input.
Exit run_each(RunOptions options);

}  // namespace edgeutils::pipesafe
