#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/packet/frame.h"

namespace edgeutils::packet {

// Encodes frames as pcapng that tcpdump, Wireshark and CaptureReader read. It does no I/O: write
// pending() where you like, then clear(). pending() always ends on a whole block.
//
// Each sampling rate gets an interface block of its own, with the rate in a comment, so that a
// packet keeps its rate when other tools filter or merge the file.
class PcapngWriter {
 public:
  struct Options {
    std::string application;  // Such as "xdpgen sample".
    std::string interface;    // Such as "eth0".
    std::uint32_t snap_length = 262144;
    LinkType link = LinkType::ethernet;
    std::uint32_t sample_rate = 1;  // Of the interface block in the file's header.
  };

  explicit PcapngWriter(Options options);  // pending() then holds the header.

  // Uses the frame's bytes (up to the snap length), time, wire length and sample rate. `lost` is
  // the number of samples lost since the frame before.
  void add(const Frame& frame, std::uint64_t lost = 0);

  [[nodiscard]] std::string_view pending() const { return pending_; }
  void clear() { pending_.clear(); }

 private:
  void start_section();
  std::uint32_t interface_for(std::uint32_t sample_rate);

  Options options_;
  std::vector<std::uint32_t> rates_;  // By interface number, in this section.
  std::string pending_;
};

}  // namespace edgeutils::packet
