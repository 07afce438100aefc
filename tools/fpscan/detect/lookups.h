#pragma once

#include <span>

#include "tools/fpscan/sample/sample.h"

namespace edgeutils::fpscan {

// Gives Role::lookup to DNS and NTP requests, and to those suspects that look like answers to the
// host's own.
void mark_lookups(std::span<Sample> samples);

}  // namespace edgeutils::fpscan
