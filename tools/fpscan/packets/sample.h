#pragma once

#include <array>
#include <cstdint>

#include "common/packet/host_facts.h"
#include "common/packet/view.h"
#include "common/rules/fields.h"
#include "tools/fpscan/engine/observation.h"
#include "tools/fpscan/input/record.h"

namespace edgeutils::fpscan::packets {

// The sorts of traffic, which differ in how much of them an ordinary host gets unproven.
enum class Kind : std::uint8_t {
  syn,
  syn_ack,
  reset,
  server_reset,
  segment,        // Perhaps of a connection whose other segments were not seen.
  lone_data,      // A large segment, although the capture would show the rest of its connection.
  stray_segment,  // Known to belong to no connection.
  dns_query,
  dns_new_name,  // A query that only one resolver asks, and that is not known to have an answer.
  dns_stranger,  // A query from a resolver that the host says it has not served.
  dns_answer,
  ntp,
  quic,
  quic_handshake,
  udp,           // It would have shown a reply or a stream, had there been one.
  untested_udp,  // It had no such chance, as in sampled traffic, or it got a reply and said no
                 // more.
  fragment,
  icmp,
  other,
};
inline constexpr std::size_t kKindCount = static_cast<std::size_t>(Kind::other) + 1;

// Ethernet pads shorter packets to this length, and some exporters count the padding.
inline constexpr std::uint32_t kPaddedLength = 46;

// A packet's first bytes. A flow record is kept as a packet with the same fields.
struct Sample : Observation {
  static constexpr std::size_t kKeptBytes = 144;

  // Both leave the time, the weight and the flow to the caller.
  void copy(const packet::View& view);
  bool copy(const Record& record);  // False if it lacks an address or the protocol.

  // As a line of a state file.
  [[nodiscard]] std::string to_line() const;
  static std::optional<Sample> from_line(std::string_view line);

  // From the IP header on, without Ethernet's padding.
  [[nodiscard]] packet::View view() const {
    packet::View view = layout;
    view.data = bytes.data();
    return view;
  }
  // What follows the header of TCP, UDP or ICMP, or else that of IP.
  [[nodiscard]] packet::Bytes payload() const {
    return packet::Bytes(bytes).first(layout.size).subspan(payload_offset);
  }
  [[nodiscard]] bool has(rules::PacketField field) const {
    return (fields >> static_cast<int>(field) & 1) != 0;
  }
  [[nodiscard]] bool is_record() const { return fields != UINT64_MAX; }
  [[nodiscard]] bool is_tcp() const { return layout.transport == packet::Transport::tcp; }
  [[nodiscard]] bool is_udp() const { return layout.transport == packet::Transport::udp; }
  [[nodiscard]] bool is_path_mtu_message() const;
  [[nodiscard]] Kind sort() const { return static_cast<Kind>(kind); }
  void set_sort(Kind sort) { kind = static_cast<std::uint8_t>(sort); }

  std::uint64_t flow = 0;             // The same in both directions.
  std::uint64_t receiver = 0;         // A hash of the destination, as `sender` is of the source.
  std::uint64_t fields = UINT64_MAX;  // A bit for each PacketField that the input may know.
  packet::View layout;
  packet::HostFacts host;
  std::uint32_t priority = 0;  // The sampler keeps the lowest.
  std::uint8_t payload_offset = 0;
  bool presampled = false;    // Its flow's other packets were left out before we saw them.
  bool out_of_reach = false;  // Allowed, or never dropped by any rule.
  std::array<std::uint8_t, kKeptBytes> bytes{};
};

inline const Sample& sample_of(const Observation& row) { return static_cast<const Sample&>(row); }

}  // namespace edgeutils::fpscan::packets
