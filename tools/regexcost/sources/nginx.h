#pragma once

#include "tools/regexcost/sources/entry.h"
#include "tools/regexcost/sources/includes.h"

namespace edgeutils::regexcost {

bool looks_like_nginx(std::string_view text);

// Adds the regular expressions of one file, and its includes. Throws
// Error at a fault that nginx would stop at too, after adding what came before it.
void read_nginx(const SharedFile& file, Harvest& harvest, std::vector<Include>& includes);

}  // namespace edgeutils::regexcost
