#pragma once

#include "tools/qsreplay/commands/options.h"

namespace edgeutils::qsreplay {

// What `status` prints about one copy.
void describe_copy(const View& view, Format format);

}  // namespace edgeutils::qsreplay
