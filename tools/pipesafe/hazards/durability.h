// Whether a failure reaches something that lasts: a file that is kept, a store, or a backup. Only
// then is a finding an error, so these answer no when the script does not show it.
#pragma once

#include "tools/pipesafe/hazards/situation.h"

namespace edgeutils::pipesafe {

[[nodiscard]] bool store_is_harmed(const Producer& producer, const Invocation& store);

// `noticed` says that the script learns of the failure, although only after the overwrite.
[[nodiscard]] bool overwrite_is_durable(const Producer& producer, std::string_view file,
                                        bool noticed, const Situation& situation);

// For a pipeline that overwrites nothing that is known to hold state.
[[nodiscard]] bool hidden_failure_is_durable(const Producer& producer,
                                             const shell::Pipeline& pipeline,
                                             const Situation& situation);

}  // namespace edgeutils::pipesafe
