#pragma once

#include <string_view>

#include "tools/qsreplay/fleet/connection.h"

namespace edgeutils::qsreplay {

// The fleet's "log" or "status" stream, which is made if it is missing. With 0 `copies`, a new one
// has three in a cluster, and otherwise one.
NatsHandle<jsStreamInfo> ensure_stream(const Connection& connection, std::string_view topic,
                                       unsigned copies);

}  // namespace edgeutils::qsreplay
