// A flow, and where a table sends it.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/address.h"
#include "tools/bucketctl/table/hash.h"
#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

struct Endpoint {
  IpAddress address;
  std::uint16_t port = 0;

  auto operator<=>(const Endpoint&) const = default;
};

// Both ends are of one family.
struct Flow {
  Endpoint client;
  Endpoint vip;
  bool udp = false;

  auto operator<=>(const Flow&) const = default;
};

// 192.0.2.1:443 or [2001:db8::1]:443, also as ss prints them: with a %zone, or IPv4 inside IPv6.
std::optional<Endpoint> to_endpoint(std::string_view text);
// As an endpoint, or a bare address for every port, which is port 0.
Endpoint parse_vip(std::string_view text, const Location& where);
std::string to_string(const Endpoint& endpoint);
std::string describe_vip(const Endpoint& vip);
bool covers(const Endpoint& vip, const Endpoint& destination);

HashKey expand_key(const Table& table);
// The same as the forwarder computes.
std::uint32_t bucket_of(const Table& table, const Flow& flow);

}  // namespace edgeutils::bucketctl
