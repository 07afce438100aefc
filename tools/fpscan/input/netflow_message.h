#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/packet/bytes.h"
#include "tools/fpscan/input/exporter_clock.h"

namespace edgeutils::fpscan {

// One datagram of NetFlow 5, NetFlow 9 or IPFIX, which is version 10. It points into the datagram.
struct NetflowMessage {
  struct Set {
    std::uint16_t id;  // From kFirstDataSet on, that of the template of its records.
    packet::Bytes content;
  };
  static constexpr std::uint16_t kFirstDataSet = 256;

  // Nothing if the lengths in it do not add up as in such a datagram. `sent_size` is its size on
  // the wire, of which a capture may have kept less; its last set is then cut too.
  static std::optional<NetflowMessage> parse(packet::Bytes bytes, std::size_t sent_size);

  std::uint16_t version = 0;
  std::uint32_t domain = 0;         // The part of the exporter that sent it, such as a line card.
  std::uint32_t sampling_rate = 0;  // Only NetFlow 5 has one here.
  ExportTimes times;
  std::vector<Set> sets;
};

}  // namespace edgeutils::fpscan
