#include "tools/fpscan/input/double_count.h"

#include <array>
#include <cstdlib>
#include <cstring>

#include "common/packet/view.h"
#include "common/sketch/hash.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kPathSlots = 65536;
// Routers report a busy flow about once a minute.
constexpr std::int64_t kPathMemoryNs = 150'000'000'000;

std::uint64_t hash_of_path(const IpAddress& device, std::uint32_t input, std::uint32_t output,
                           const IpAddress& destination) {
  std::array<char, 32> key{};
  std::memcpy(key.data(), device.bytes.data(), 16);
  std::memcpy(&key[16], &input, 4);
  std::memcpy(&key[20], &output, 4);
  std::memcpy(&key[24], destination.bytes.data(), destination.is_v6 ? 6 : 3);  // Its /48 or /24.
  return hash_key({key.data(), key.size()});
}

}  // namespace

IpAddress destination_of(const packet::Frame& frame) {
  const packet::View view = packet::decode(frame.bytes, frame.link, packet::Unwrap::link);
  return view.is_ip() ? view.destination_address() : IpAddress();
}

bool DoubleCountFilter::is_reported(std::uint64_t path, std::int64_t time_ns) const {
  const Slot& slot = slots_[path % kPathSlots];
  return slot.path == path && std::abs(time_ns - slot.time_ns) < kPathMemoryNs;
}

bool DoubleCountFilter::is_repeat(const IpAddress& device, const Sighting& where,
                                  const IpAddress& destination, std::int64_t time_ns) {
  using Direction = Sighting::Direction;
  const bool is_egress = where.direction == Direction::egress;
  if (where.direction == Direction::unknown || where.input == 0 || where.input == where.output ||
      (is_egress && where.output == 0)) {
    return false;
  }
  slots_.resize(kPathSlots);
  // A sample on the way in stands for every output, which the device may not even have chosen yet.
  const std::uint64_t inward = hash_of_path(device, where.input, 0, destination);
  const std::uint64_t outward = hash_of_path(device, where.input, where.output, destination);
  const bool egress_counts = where.output != 0 && is_reported(outward, time_ns);
  if (is_egress ? !egress_counts && is_reported(inward, time_ns) : egress_counts) return true;
  const std::uint64_t path = is_egress ? outward : inward;
  slots_[path % kPathSlots] = {path, time_ns};
  return false;
}

}  // namespace edgeutils::fpscan
