#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/fpscan/engine/observation.h"
#include "tools/fpscan/report/finding.h"

namespace edgeutils::fpscan {

// A finding, and a way to apply its expression to observations of the front end that made it.
struct Rule {
  Finding finding;
  std::function<bool(const Observation&)> matches;
};

struct Flood {
  Rule rule;
  std::optional<Rule> fallback;  // What to use if a block turns out to hit users.
  Rows members;
  bool may_be_regular = false;  // Nothing shows that it is new.
  bool wants_both =
      false;  // The fallback costs users nothing, and holds if the flood changes shape.
};

// What one analysis found. It points into the samples.
struct Detection {
  std::vector<Flood> floods;
  std::vector<std::string> left_out;  // What looks like a flood but got no rule, and why.
};

// Fills in each finding's rates, share, sources and timeline, and gives the report of them all.
// No flood is taken to have lasted less than `least_seconds`.
Report measure(Detection& detection, const Rows& traffic, double least_seconds);

}  // namespace edgeutils::fpscan
