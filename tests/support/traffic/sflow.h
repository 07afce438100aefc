#pragma once

#include <cstdint>
#include <vector>

#include "tests/support/packets/builder.h"

namespace edgeutils::testing {

struct SflowSample {
  ByteVector frame;  // Of which 128 bytes are kept.
  std::uint32_t rate = 1;
  std::uint32_t header_protocol = 1;  // Ethernet; IPv4 is 11.
  bool expanded = false;
  std::uint32_t source = 0;  // The interface that took the sample.
  std::uint32_t input = 0;
  std::uint32_t output = 0;
};

// An sFlow version 5 datagram, as a switch would send it.
ByteVector sflow_datagram(const std::vector<SflowSample>& samples);

}  // namespace edgeutils::testing
