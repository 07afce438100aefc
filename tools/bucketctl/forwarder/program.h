// Building the forwarder for one table. Nothing here touches an interface.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/io/fd.h"
#include "common/xdp/map.h"
#include "tools/bucketctl/table/flow.h"
#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

// What one server adds to the table that all share.
struct HostSetup {
  std::string self;
  std::vector<Endpoint> vips;
  bool shared_cookies = false;

  bool operator==(const HostSetup&) const = default;
};

// These outlive a table: each forwarder takes over the last one's.
struct Counters {
  xdp::Map outcomes;
  xdp::Map last_seen;
  std::optional<xdp::Map> destinations;  // By server. The first release did not count these.
};

struct Forwarder {
  Fd program;
  Counters counters;
};

// `slots` is the chain's. Throws if the table has no server `setup.self`.
Forwarder build_forwarder(const Table& table, const HostSetup& setup, std::uint32_t mtu,
                          const xdp::Map& slots, const Counters* earlier);
Fd build_bypass(const xdp::Map& slots);

// The most bytes that the tunnel adds to a packet.
std::uint32_t tunnel_overhead(const Table& table);

}  // namespace edgeutils::bucketctl
