#pragma once

#include <vector>

#include "tools/fpscan/engine/front_end.h"

namespace edgeutils::fpscan {

// Rows that have something in common, and all that nearly all of them have in common.
struct Cluster {
  Rows rows;
  Pattern description;
};

// The candidates for a vector among `rows`, which are of one kind and weigh the same: all of them
// together, and those that share each of the few most telling values.
std::vector<Cluster> find_clusters(const FrontEnd& front_end, const Rows& rows);

}  // namespace edgeutils::fpscan
