#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace edgeutils {

// An IPv4 or IPv6 address. Every IPv4 address sorts before every IPv6 one, and ::ffff:1.2.3.4 is
// not 1.2.3.4.
struct IpAddress {
  static IpAddress from_v4(std::uint32_t host_order);
  static IpAddress from_v4_bytes(const std::uint8_t* network_order);
  static IpAddress from_v6_bytes(const std::uint8_t* network_order);

  [[nodiscard]] int bits() const { return is_v6 ? 128 : 32; }
  [[nodiscard]] std::uint32_t v4() const;  // Host order.
  auto operator<=>(const IpAddress&) const = default;

  bool is_v6 = false;
  std::array<std::uint8_t, 16> bytes{};  // Network order. IPv4 uses the first four; the rest are 0.
};

// Invariant: the bits of `address` past `length` are 0.
struct Prefix {
  // The prefix of that length around `member`.
  static Prefix of(const IpAddress& member, int length);

  [[nodiscard]] bool contains(const IpAddress& other) const;
  [[nodiscard]] IpAddress last() const;
  [[nodiscard]] bool is_host() const { return length == address.bits(); }
  auto operator<=>(const Prefix&) const = default;

  IpAddress address;
  int length = 0;
};

// An IPv4 octet with a leading zero is refused, since some programs read it as octal.
std::optional<IpAddress> to_address(std::string_view text);
// "10.0.0.0/8", or a bare address as a prefix of full length. Host bits are cleared.
std::optional<Prefix> to_prefix(std::string_view text);

std::string to_string(const IpAddress& address);
std::string to_string(const Prefix& prefix);  // A single host has no "/32".

// ::ffff:192.0.2.1, as a socket of both families reports it, becomes 192.0.2.1, which is what
// travels.
IpAddress unmapped(const IpAddress& address);

// The neighbours of an address, or nothing at the ends of its family.
std::optional<IpAddress> next_address(IpAddress address);
std::optional<IpAddress> previous_address(IpAddress address);

// The fewest prefixes that cover exactly first..last, which must be ordered and of one family.
std::vector<Prefix> covering_prefixes(IpAddress first, const IpAddress& last);

}  // namespace edgeutils
