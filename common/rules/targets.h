// Which fields each back end of `xdpgen emit` can test. fpscan mines by this, and a test holds
// the back ends to it. `xdpgen load` and `xdpgen emit c` take every field.
#pragma once

#include <cstdint>

#include "common/rules/fields.h"

namespace edgeutils::rules {

enum class Target : std::uint8_t { pcap, nft, iptables, flowspec };

// Whether the target can compare the field, or a slice of it, with any value in packets of that IP
// version. For dns.qry.name that means a test of its zone. A target may still refuse a mask or a
// negation.
bool can_express(Target target, PacketField field, int ip_version);

}  // namespace edgeutils::rules
