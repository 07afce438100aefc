#pragma once

#include <array>
#include <cstdint>

#include "common/base/address.h"
#include "common/packet/view.h"

namespace edgeutils::fpscan {

// What a packet is taken for, from the behaviour of its flow.
enum class Role : std::uint8_t {
  suspect,       // No sign of a conversation.
  stream,        // One of a one-way flow that varies as conversations do. Spared, but unproven.
  conversation,  // Spared.
  lookup,        // A lone DNS or NTP message, as every host sends and gets. Spared, unless massed.
  ignored,       // Counts neither way: allowed traffic, and answers to a suspect.
};

// The fields of one IP packet that was picked to stand for `weight` packets.
struct Sample {
  [[nodiscard]] bool is_tcp() const { return transport == packet::Transport::tcp; }
  [[nodiscard]] bool is_udp() const { return transport == packet::Transport::udp; }
  [[nodiscard]] bool is_icmp() const {
    return transport == packet::Transport::icmp || transport == packet::Transport::icmpv6;
  }
  // A TCP segment that belongs neither to a handshake nor to a reset.
  [[nodiscard]] bool is_mid_stream() const {
    constexpr int kMask = packet::kTcpSyn | packet::kTcpRst | packet::kTcpAck;
    return is_tcp() && (tcp_flags & kMask) == packet::kTcpAck;
  }
  [[nodiscard]] bool is_path_mtu_message() const {
    return (transport == packet::Transport::icmp && icmp_type == 3 && icmp_code == 4) ||
           (transport == packet::Transport::icmpv6 && icmp_type == 2);
  }
  // Four bytes of `head`, which must hold them.
  [[nodiscard]] std::uint32_t word_at(int offset) const { return packet::load_be32(&head[offset]); }

  std::int64_t time_ns = 0;
  std::uint64_t flow = 0;  // The same in both directions.
  std::uint64_t source_hash = 0;
  double weight = 1;
  std::uint32_t priority = 0;  // The sampler keeps the lowest.
  std::uint32_t wire_length = 0;
  std::uint32_t length = 0;  // Of the IP packet.
  std::uint32_t tcp_sequence = 0;
  std::uint32_t tcp_acknowledgement = 0;
  std::uint32_t content = 0;  // A hash of the length and the first 64 bytes of payload.
  std::uint16_t source_port = 0;
  std::uint16_t destination_port = 0;
  std::uint16_t tcp_window = 0;
  std::uint16_t ip_id = 0;
  std::array<std::uint8_t, 16> head{};  // The payload's start; what follows IP, if not TCP or UDP.
  IpAddress source;
  IpAddress destination;
  std::uint8_t head_size = 0;
  std::uint8_t protocol = 0;
  std::uint8_t ttl = 0;
  std::uint8_t tcp_flags = 0;
  std::uint8_t tcp_header_length = 0;
  std::uint8_t icmp_type = 0;
  std::uint8_t icmp_code = 0;
  packet::Transport transport = packet::Transport::none;
  bool fragmented = false;
  bool dont_fragment = false;
  bool wrapped = false;       // Inside something that XDP does not look into.
  bool presampled = false;    // Its flow's other packets were left out before we saw them.
  bool out_of_reach = false;  // Allowed, or never dropped by any rule.
  Role role = Role::suspect;
};

}  // namespace edgeutils::fpscan
