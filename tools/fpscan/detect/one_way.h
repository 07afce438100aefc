#pragma once

#include <span>

#include "tools/fpscan/detect/flow.h"

namespace edgeutils::fpscan {

// Makes each of these unanswered flows, none of them TCP or ICMP, a stream or a suspect. A stream
// numbers its packets, names its connection, or varies in size as a person's traffic does. A flood
// repeats itself, says what many other sources say, or is noise.
void judge_one_way_flows(std::span<const Flow> flows);

}  // namespace edgeutils::fpscan
