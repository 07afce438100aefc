// What the receiving host knew about an incoming packet and its sender when the packet arrived.
//
// A service is a local address, a protocol and a port. A client is a remote address, together with
// the local port that it uses. The host learns from every packet that it sends, so the facts hold
// at any sampling rate.
#pragma once

#include <cstdint>

namespace edgeutils::packet {

struct HostFacts {
  enum class Connection : std::uint8_t {
    unknown,  // Not TCP, or the host cannot tell, as for traffic that it forwards.
    none,     // No connection yet: a first SYN, or a stray or forged segment.
    member,
  };
  enum class Service : std::uint8_t {
    unknown,  // No reply of this service is seen: it sends none, or they leave by another way.
    none,     // Nothing to this client so far, or only a SYN-ACK.
    error,    // Only errors, such as a reset, an ICMP error or NXDOMAIN.
    served,   // TCP data, or a datagram that is no error.
  };

  Connection connection = Connection::unknown;
  Service service = Service::unknown;
  // Seconds since the client was first served. A forger who sends a packet twice can be served,
  // but only a user was served before the flood began.
  std::uint16_t client_age = 0;
  // The client's TCP connections with a half-life of 17 s: those whose handshake was completed,
  // those on which the host then sent data, and those that it closed without sending any.
  std::uint16_t handshakes = 0;
  std::uint16_t answered = 0;
  std::uint16_t unanswered = 0;

  bool operator==(const HostFacts&) const = default;
};

}  // namespace edgeutils::packet
