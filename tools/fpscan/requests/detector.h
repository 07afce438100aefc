#pragma once

#include <span>

#include "tools/fpscan/engine/detection.h"
#include "tools/fpscan/engine/parameters.h"
#include "tools/fpscan/requests/sample.h"

namespace edgeutils::fpscan::requests {

// The floods of at least `least_rate` requests a second.
Detection detect_floods(std::span<const Sample> traffic, std::span<const Sample> baseline,
                        const Parameters& parameters, double least_rate);

}  // namespace edgeutils::fpscan::requests
