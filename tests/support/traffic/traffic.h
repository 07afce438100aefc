#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "tests/support/packets/builder.h"

// Synthetic floods and users, for files and for tests. Nothing here opens a socket.
namespace edgeutils::testing {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint32_t word() { return engine_(); }
  std::uint32_t between(std::uint32_t low, std::uint32_t high) {
    return low + engine_() % (std::uint64_t{high} - low + 1);
  }
  bool one_in(std::uint32_t count) { return engine_() % count == 0; }
  // Of these, the first 64 are random.
  ByteVector noise(std::size_t size);
  // The same address for the same number, in the family of `like`.
  static IpAddress host(std::uint32_t number, const IpAddress& like);

 private:
  std::mt19937_64 engine_;
};

// Gives the next packet, to `spec.destination`.
using PacketMaker = std::function<void(Dice& dice, PacketSpec& spec)>;

// TCP and QUIC clients of port 443, and answers to the host's own lookups.
PacketMaker make_users();
std::vector<std::string_view> flood_kinds();
// Throws for a kind that is not in floods.cpp.
PacketMaker make_flood(const std::string& kind);

// Makes the packet a DNS query for LABEL.shop.example.
void ask_for(const std::string& label, Dice& dice, PacketSpec& spec);

struct TrafficPart {
  std::string kind;  // "users", or a flood.
  double packets_per_second = 0;
  double start = 0;
  double seconds = 1;
};

struct Traffic {
  std::vector<TrafficPart> parts;
  Prefix victim = Prefix::of(IpAddress::from_v4(0xcb007107), 32);  // Floods spread over all of it.
  std::vector<std::uint16_t> vlans;
  std::uint32_t sample_rate = 1;  // One packet in this many is given, at random.
  std::uint64_t seed = 1;
};

// In order of time.
void generate(const Traffic& traffic,
              const std::function<void(double seconds, const PacketSpec& spec)>& visit);

}  // namespace edgeutils::testing
