// Which offloads of a network card would change what the rules match.
#pragma once

#include "common/xdp/device.h"
#include "tools/xdpgen/compiler/plan.h"

namespace edgeutils::xdpgen {

xdp::WireNeeds wire_needs(const Plan& plan);

}  // namespace edgeutils::xdpgen
