#pragma once

#include <cstdint>
#include <vector>

#include "common/base/address.h"
#include "common/packet/frame.h"

namespace edgeutils::fpscan {

// Where in a router or switch some packets were sampled.
struct Sighting {
  enum class Direction : std::uint8_t { unknown, ingress, egress };

  Direction direction = Direction::unknown;
  std::uint32_t input = 0;  // Interface numbers; 0 is unknown.
  std::uint32_t output = 0;
};

// All zeros if the frame is not IP.
IpAddress destination_of(const packet::Frame& frame);

// A device that samples on every port, both ways, sees each packet as it comes in and again as it
// leaves. The two samples are drawn apart, so cannot be matched one to one. Instead, for each path
// through the device to each network, the direction that reports it first counts, and the other is
// passed over for as long as the first keeps reporting. Takes 1 MiB.
class DoubleCountFilter {
 public:
  // Whether these packets are already accounted for by samples in the other direction.
  bool is_repeat(const IpAddress& device, const Sighting& where, const IpAddress& destination,
                 std::int64_t time_ns);

 private:
  struct Slot {
    std::uint64_t path = 0;
    std::int64_t time_ns = 0;
  };

  [[nodiscard]] bool is_reported(std::uint64_t path, std::int64_t time_ns) const;

  std::vector<Slot> slots_;  // By hash. A collision only lets some packets count twice.
};

}  // namespace edgeutils::fpscan
