#pragma once

#include <cstdint>

#include "common/packet/bytes.h"
#include "common/packet/host_facts.h"

namespace edgeutils::packet {

// The LINKTYPE_ numbers of capture files. A frame may carry any other number; it then decodes as
// not understood.
enum class LinkType : std::uint16_t {
  null = 0,
  ethernet = 1,
  ppp = 9,
  raw_bsd = 12,
  raw_openbsd = 14,
  ppp_hdlc = 50,
  raw = 101,
  cisco_hdlc = 104,
  loop = 108,
  linux_sll = 113,
  ipv4 = 228,
  ipv6 = 229,
  nflog = 239,
  linux_sll2 = 276,
};

// One captured packet. It does not own its bytes.
struct Frame {
  Bytes bytes;                    // May be fewer than wire_length.
  std::int64_t time_ns = 0;       // Since 1970; never negative.
  std::uint32_t wire_length = 0;  // Never below bytes.size().
  std::uint32_t sample_rate = 1;  // The frame stands for this many.
  LinkType link = LinkType::ethernet;
  HostFacts host;  // All unknown unless `xdpgen sample` wrote the capture.
};

}  // namespace edgeutils::packet
