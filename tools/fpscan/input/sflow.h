#pragma once

#include <cstdint>
#include <vector>

#include "common/base/address.h"
#include "common/packet/frame.h"
#include "tools/fpscan/input/double_count.h"

namespace edgeutils::fpscan {

struct SflowDatagram {
  struct Sample {
    packet::Frame frame;  // With its sampling rate and no time. It points into the datagram.
    Sighting where;
  };

  IpAddress agent;
  std::vector<Sample> samples;
};

// Reads one sFlow version 5 datagram (sflow.org/sflow_version_5.txt): the raw Ethernet, IPv4 and
// IPv6 headers of its flow samples. Counter samples and other records are skipped.
// False if it is not such a datagram. One that is cut gives the whole samples before the cut.
bool read_sflow(packet::Bytes bytes, SflowDatagram& datagram);

}  // namespace edgeutils::fpscan
