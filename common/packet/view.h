#pragma once

#include <cstdint>

#include "common/base/address.h"
#include "common/packet/bytes.h"
#include "common/packet/frame.h"

// What a rule sees of a packet. The XDP program follows these same rules for Ethernet frames.
// "Present" always means inside the bytes at hand. No length field ever shortens or invalidates a
// packet, so Ethernet padding reads as payload, as it does in tcpdump.
//
// Link       Up to kMaxVlanTags tags (0x8100, 0x88a8, 0x9100) are skipped. The EtherType after
//            them must be 0x0800 or 0x86dd, or the frame is not IP.
// IPv4       20 bytes present, version 4 and a header length of at least 20, or it is not IP.
// IPv6       40 bytes present and version 6, or it is not IP. Up to kMaxExtensionHeaders of
//            hop-by-hop (0), routing (43), fragment (44) and destination options (60) are skipped,
//            each only if its first 8 bytes are present. The walk also ends after a fragment header
//            with a nonzero offset. `protocol` is the last next-header value read, so it names an
//            extension header when the chain is cut or too deep. AH and ESP are protocols.
// Fragments  `fragmented` if any header has more-fragments set or a nonzero offset. With a nonzero
//            offset there is no transport header and no payload.
// Transport  Exists only if its whole fixed part is present: TCP 20 bytes, UDP 8, ICMP 4 (protocol
//            1, in IPv4 only), ICMPv6 4 (protocol 58, in IPv6 only).
// Payload    From the end of the UDP header, or from TCP's data offset, to the end of the bytes.
//            Empty if the data offset is below 20 or past the end, and for other protocols.
// Slices     A slice of a header or payload exists only if all of it is present.
namespace edgeutils::packet {

inline constexpr int kMaxVlanTags = 4;
inline constexpr int kMaxExtensionHeaders = 6;

inline constexpr std::uint8_t kProtocolIcmp = 1;
inline constexpr std::uint8_t kProtocolTcp = 6;
inline constexpr std::uint8_t kProtocolUdp = 17;
inline constexpr std::uint8_t kProtocolGre = 47;
inline constexpr std::uint8_t kProtocolIcmpv6 = 58;

inline constexpr std::uint8_t kTcpFin = 0x01;
inline constexpr std::uint8_t kTcpSyn = 0x02;
inline constexpr std::uint8_t kTcpRst = 0x04;
inline constexpr std::uint8_t kTcpPush = 0x08;
inline constexpr std::uint8_t kTcpAck = 0x10;

enum class Transport : std::uint8_t { none, tcp, udp, icmp, icmpv6 };

// How far decode() digs for the IP header. Each level includes those before it.
enum class Unwrap : std::uint8_t {
  vlan,     // What the XDP program sees.
  link,     // Also MPLS, PPPoE, LLC/SNAP and any number of VLAN tags.
  tunnels,  // Also GRE, ERSPAN, VXLAN and IP in IP: the innermost IP packet.
};

// Points into the frame's bytes. Offsets count from the frame's start.
struct View {
  const std::uint8_t* data = nullptr;
  std::uint32_t size = 0;
  std::uint32_t ip_offset = 0;
  std::uint32_t transport_offset = 0;  // Where the IP headers end; may be past `size`.
  std::uint16_t fragment_offset = 0;   // In units of 8 bytes.
  std::uint8_t version = 0;            // 4, 6, or 0 when the frame is not IP.
  std::uint8_t protocol = 0;
  Transport transport = Transport::none;
  bool fragmented = false;
  bool wrapped = false;  // Found only by digging deeper than Unwrap::vlan.

  [[nodiscard]] bool is_ip() const { return version != 0; }
  [[nodiscard]] bool has_ports() const {
    return transport == Transport::tcp || transport == Transport::udp;
  }
  [[nodiscard]] bool has_icmp() const {
    return transport == Transport::icmp || transport == Transport::icmpv6;
  }
  // ICMPv6 types 133 to 137, which no rule may drop.
  [[nodiscard]] bool is_neighbour_discovery() const {
    return transport == Transport::icmpv6 && icmp_type() >= 133 && icmp_type() <= 137;
  }

  // Each runs to the end of the bytes, and is empty when the packet lacks that part.
  [[nodiscard]] Bytes ip_bytes() const { return is_ip() ? from(ip_offset) : Bytes{}; }
  [[nodiscard]] Bytes transport_bytes() const {
    return transport == Transport::none ? Bytes{} : from(transport_offset);
  }
  [[nodiscard]] Bytes payload() const {
    if (transport == Transport::udp) return from(transport_offset + 8);
    if (transport != Transport::tcp || tcp_header_length() < 20) return {};
    return from(transport_offset + tcp_header_length());
  }

  // These need is_ip(). An address has 4 or 16 bytes; ip_length() includes the IP header.
  [[nodiscard]] Bytes source() const {
    return version == 4 ? Bytes{ip() + 12, 4} : Bytes{ip() + 8, 16};
  }
  [[nodiscard]] Bytes destination() const {
    return version == 4 ? Bytes{ip() + 16, 4} : Bytes{ip() + 24, 16};
  }
  [[nodiscard]] IpAddress source_address() const { return address_at(source().data()); }
  [[nodiscard]] IpAddress destination_address() const { return address_at(destination().data()); }
  [[nodiscard]] std::uint32_t ip_length() const {
    return version == 4 ? load_be16(ip() + 2) : load_be16(ip() + 4) + 40U;
  }
  [[nodiscard]] std::uint32_t ip_header_length() const {
    return version == 4 ? (ip()[0] & 0x0fU) * 4 : 40;
  }
  [[nodiscard]] std::uint8_t ttl() const { return ip()[version == 4 ? 8 : 7]; }

  // These need version == 4.
  [[nodiscard]] std::uint16_t ip_id() const { return load_be16(ip() + 4); }
  [[nodiscard]] bool dont_fragment() const { return (ip()[6] & 0x40) != 0; }
  [[nodiscard]] bool more_fragments() const { return (ip()[6] & 0x20) != 0; }

  // These need has_ports().
  [[nodiscard]] std::uint16_t source_port() const { return load_be16(header()); }
  [[nodiscard]] std::uint16_t destination_port() const { return load_be16(header() + 2); }

  // These need the transport that they name.
  [[nodiscard]] std::uint16_t udp_length() const { return load_be16(header() + 4); }
  [[nodiscard]] std::uint32_t tcp_sequence() const { return load_be32(header() + 4); }
  [[nodiscard]] std::uint32_t tcp_acknowledgement() const { return load_be32(header() + 8); }
  [[nodiscard]] std::uint32_t tcp_header_length() const { return (header()[12] >> 4U) * 4U; }
  [[nodiscard]] std::uint8_t tcp_flags() const { return header()[13]; }
  [[nodiscard]] std::uint16_t tcp_window() const { return load_be16(header() + 14); }
  [[nodiscard]] std::uint8_t icmp_type() const { return header()[0]; }
  [[nodiscard]] std::uint8_t icmp_code() const { return header()[1]; }

  [[nodiscard]] const std::uint8_t* ip() const { return data + ip_offset; }
  [[nodiscard]] const std::uint8_t* header() const { return data + transport_offset; }
  [[nodiscard]] IpAddress address_at(const std::uint8_t* at) const {
    return version == 4 ? IpAddress::from_v4_bytes(at) : IpAddress::from_v6_bytes(at);
  }
  [[nodiscard]] Bytes from(std::uint32_t offset) const {
    return offset < size ? Bytes{data + offset, size - offset} : Bytes{};
  }
};

// Never allocates, throws or reads outside `bytes`.
View decode(Bytes bytes, LinkType link = LinkType::ethernet, Unwrap unwrap = Unwrap::vlan);

// Whether decode() knows the link type at all.
bool is_supported(LinkType link);

}  // namespace edgeutils::packet
