#pragma once

#include <string_view>

#include "tools/pipesafe/hazards/hazard.h"

namespace edgeutils::pipesafe {

// Honours `# pipesafe silence=RULE,...` on a hazard's lines or in the comments just above them, and
// `# pipesafe silence-file=RULE,...` anywhere. Every format that is linted has # comments.
void drop_silenced(Hazards& hazards, std::string_view text);

}  // namespace edgeutils::pipesafe
