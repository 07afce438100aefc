#pragma once

#include "tools/regexcost/search/trials.h"

namespace edgeutils::regexcost {

// Proposes inputs to `trials` until the worst is as bad as the model allows, or none is left:
// first a pump for each link, then plain characters and words, then guesses if none was slow, then
// longer pumps that join links, and last inputs with a pump for each link of a chain. Throws GaveUp
// when a budget runs out.
void search_inputs(const Model& model, Walker& walker, Trials& trials, Budget& budget);

// A quadratic pattern passes by default, so its cost should be the worst there is. This tries the
// links that the search skipped.
void find_costliest_quadratic(const Model& model, Walker& walker, Trials& trials);

}  // namespace edgeutils::regexcost
