#pragma once

#include <optional>

#include "tools/pipesafe/hazards/hazard.h"
#include "tools/pipesafe/hazards/situation.h"

namespace edgeutils::pipesafe {

// The hazard of a pipeline whose status does not tell that one of its commands failed.
[[nodiscard]] std::optional<Hazard> hidden_failure(const shell::Pipeline& pipeline,
                                                   const Situation& situation);

}  // namespace edgeutils::pipesafe
