#include "tools/bucketctl/forwarder/program.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <cstring>

#include "bypass.bpf.embed.h"
#include "common/xdp/program.h"
#include "forward.bpf.embed.h"
#include "tools/bucketctl/forwarder/abi.h"

namespace edgeutils::bucketctl {
namespace {

static_assert(kNoSlot == kNobody && int{kOutcomeCount} <= int{kCounterSlots} &&
              kMaxServers == kServerSlots);

WireAddress to_wire(const IpAddress& address) {
  WireAddress wire{};
  std::memcpy(&wire, address.bytes.data(), sizeof(wire));
  return wire;
}

ForwarderConfig make_config(const Table& table, const HostSetup& setup, std::uint32_t mtu) {
  if (setup.vips.size() > kMaxVips) {
    throw Error("--vip", fmt::format("the forwarder takes at most {} VIPs", int{kMaxVips}),
                "give an address without a port to cover all of its ports");
  }
  const ServerIndex self = table.index_of(setup.self);
  ForwarderConfig config{};
  config.key = expand_key(table);
  config.buckets = static_cast<__u32>(table.buckets.size());
  config.servers = static_cast<__u32>(table.servers.size());
  config.self = self;
  config.mtu = mtu;
  config.tunnel_ipv6 = table.servers[self].address.is_v6 ? 1 : 0;
  config.shared_cookies = setup.shared_cookies ? 1 : 0;
  config.self_address = to_wire(table.servers[self].address);
  for (const Endpoint& vip : setup.vips) {
    config.vips[config.vip_count++] = {to_wire(vip.address), htons(vip.port),
                                       static_cast<__u16>(vip.address.is_v6)};
  }
  return config;
}

}  // namespace

Forwarder build_forwarder(const Table& table, const HostSetup& setup, std::uint32_t mtu,
                          const xdp::Map& slots, const Counters* earlier) {
  const ForwarderConfig config = make_config(table, setup, mtu);
  std::vector<WireBucket> buckets;
  buckets.reserve(table.buckets.size());
  for (const Bucket& bucket : table.buckets) buckets.push_back({bucket.current, bucket.previous});
  std::vector<WireAddress> addresses;
  addresses.reserve(table.servers.size());
  for (const Server& server : table.servers) addresses.push_back(to_wire(server.address));

  xdp::Object object(forward_bpf());
  object.set_constants(&config, sizeof(config));
  object.reuse_map("buckets", xdp::Map::holding("buckets", std::as_bytes(std::span(buckets))));
  object.reuse_map("addresses",
                   xdp::Map::holding("addresses", std::as_bytes(std::span(addresses))));
  object.set_entries("peers", config.servers);
  if (earlier != nullptr) {
    object.reuse_map("counters", earlier->outcomes);
    object.reuse_map("seen", earlier->last_seen);
    if (earlier->destinations) object.reuse_map("destinations", *earlier->destinations);
  }
  object.load(slots);

  const xdp::Map peers = object.map("peers");
  ServerIndex index = 0;
  for (const WireAddress& address : addresses) {
    peers.update(&address, &index);
    ++index;
  }
  return {object.program("bucketctl_fwd"),
          {object.map("counters"), object.map("seen"), object.map("destinations")}};
}

Fd build_bypass(const xdp::Map& slots) {
  xdp::Object object(bypass_bpf());
  object.load(slots);
  return object.program("bucketctl_gue");
}

std::uint32_t tunnel_overhead(const Table& table) {
  constexpr std::uint32_t kUdpAndGue = 16;
  return table.servers.front().address.is_v6 ? 40 + kUdpAndGue + 16 : 20 + kUdpAndGue + 4;
}

}  // namespace edgeutils::bucketctl
