#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "tools/fpscan/sample/sample.h"

namespace edgeutils::fpscan {

// The samples of one flow, in order of arrival: two or more.
using Flow = std::span<Sample* const>;

inline void set_role(Flow flow, Role role) {
  for (Sample* sample : flow) sample->role = role;
}

template <typename Predicate>
std::size_t count_in(Flow flow, Predicate holds) {
  return std::count_if(flow.begin(), flow.end(), [&](const Sample* each) { return holds(*each); });
}

// The samples for which `holds(the one before, this one)`.
template <typename Predicate>
std::size_t count_steps(Flow flow, Predicate holds) {
  std::size_t count = 0;
  for (std::size_t i = 1; i < flow.size(); ++i) count += holds(*flow[i - 1], *flow[i]) ? 1 : 0;
  return count;
}

}  // namespace edgeutils::fpscan
