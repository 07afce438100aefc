#pragma once

#include <cstdint>

#include "common/packet/bytes.h"

namespace edgeutils::fpscan {

// A big-endian number. Of more than eight bytes, the last eight count.
inline std::uint64_t load_number(packet::Bytes bytes) {
  std::uint64_t number = 0;
  for (const std::uint8_t byte : bytes) number = number << 8U | byte;
  return number;
}

// Reads a datagram from front to back. Past the end it gives zeros, and ok() turns false.
class WireReader {
 public:
  explicit WireReader(packet::Bytes bytes) : rest_(bytes) {}

  packet::Bytes take(std::size_t count) {
    ok_ = ok_ && count <= rest_.size();
    if (!ok_) return {};
    const packet::Bytes bytes = rest_.first(count);
    rest_ = rest_.subspan(count);
    return bytes;
  }

  std::uint8_t u8() { return static_cast<std::uint8_t>(load_number(take(1))); }
  std::uint16_t u16() { return static_cast<std::uint16_t>(load_number(take(2))); }
  std::uint32_t u32() { return static_cast<std::uint32_t>(load_number(take(4))); }

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] std::size_t left() const { return ok_ ? rest_.size() : 0; }

 private:
  packet::Bytes rest_;
  bool ok_ = true;
};

}  // namespace edgeutils::fpscan
