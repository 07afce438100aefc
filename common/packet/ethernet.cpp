#include "common/packet/ethernet.h"

#include <algorithm>

#include "common/packet/view.h"

namespace edgeutils::packet {

Bytes ethernet_around(Bytes ip_packet, int version, std::vector<std::uint8_t>& storage) {
  constexpr std::size_t kHeaderLength = 14;
  storage.assign(kHeaderLength + ip_packet.size(), 0);
  if (version != 0) {
    storage[12] = version == 4 ? 0x08 : 0x86;
    storage[13] = version == 4 ? 0x00 : 0xdd;
  }
  std::copy(ip_packet.begin(), ip_packet.end(), storage.begin() + kHeaderLength);
  return storage;
}

Frame as_ethernet(const Frame& frame, std::vector<std::uint8_t>& storage) {
  if (frame.link == LinkType::ethernet) return frame;
  const View view = decode(frame.bytes, frame.link);
  Frame result = frame;
  result.link = LinkType::ethernet;
  result.bytes = ethernet_around(view.ip_bytes(), view.version, storage);
  const std::size_t not_captured = frame.wire_length - frame.bytes.size();
  result.wire_length = static_cast<std::uint32_t>(result.bytes.size() + not_captured);
  return result;
}

}  // namespace edgeutils::packet
