// What the forwarder needs to know about the machine around it.
#pragma once

#include <vector>

#include "common/xdp/device.h"
#include "tools/bucketctl/table/flow.h"

namespace edgeutils::bucketctl {

// Whether this machine would accept packets for the address.
bool is_local_address(const IpAddress& address);

// The forwarder sends frames back as they came, so they must be as they were on the wire.
xdp::WireNeeds wire_needs(const xdp::Interface& interface);
void warn_of_offloads(const xdp::Interface& interface, xdp::Mode mode);

// This network namespace's TCP connections and connected UDP sockets whose local end is a VIP.
std::vector<Flow> open_flows(const std::vector<Endpoint>& vips);

}  // namespace edgeutils::bucketctl
