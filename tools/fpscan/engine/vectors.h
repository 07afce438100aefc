#pragma once

#include <vector>

#include "tools/fpscan/engine/harm.h"
#include "tools/fpscan/engine/judge.h"

namespace edgeutils::fpscan {

// One part of a flood, which one pattern describes.
struct Vector {
  Pattern description;  // All that its packets or requests share.
  Block block;
  Rows members;
  Verdict verdict;
};

// The vectors of the flood in one victim's traffic, largest first; none if there is no flood.
std::vector<Vector> find_vectors(const FrontEnd& front_end, const Scale& scale, const Rows& traffic,
                                 const Baseline& baseline);

}  // namespace edgeutils::fpscan
