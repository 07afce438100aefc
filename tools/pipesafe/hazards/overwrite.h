#pragma once

#include <optional>

#include "tools/pipesafe/hazards/hazard.h"
#include "tools/pipesafe/hazards/situation.h"

namespace edgeutils::pipesafe {

// The unsafe-overwrite hazard of one pipeline, or of one command with a redirect.
[[nodiscard]] std::optional<Hazard> unsafe_overwrite(const shell::Pipeline& pipeline,
                                                     const Situation& situation);

}  // namespace edgeutils::pipesafe
