#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/packet/capture_reader.h"
#include "tests/support/packets/builder.h"

namespace edgeutils::testing {

inline constexpr std::int64_t kCaptureStartNs = 1'700'000'000'000'000'000;

// Builds a classic pcap file in memory. For a big one, write bytes() out and clear() as you go.
class PcapBuilder {
 public:
  explicit PcapBuilder(std::uint32_t snap_length = 262144,
                       packet::LinkType link = packet::LinkType::ethernet);

  // `seconds` counts from kCaptureStartNs.
  PcapBuilder& add(packet::Bytes frame, double seconds = 0);
  PcapBuilder& add(const PacketSpec& spec, double seconds = 0);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  void clear() { bytes_.clear(); }

 private:
  std::uint32_t snap_length_;
  std::string bytes_;
};

// A reader of `bytes`, named "test.pcap", that gets at most `chunk` bytes at a time.
packet::CaptureReader reader_of(std::string bytes, std::size_t chunk = SIZE_MAX);

// A frame with its own copy of the bytes.
struct StoredFrame {
  bool operator==(const StoredFrame&) const = default;

  ByteVector bytes;
  std::int64_t time_ns = 0;
  std::uint32_t wire_length = 0;
  std::uint32_t sample_rate = 1;
  packet::LinkType link = packet::LinkType::ethernet;
};

StoredFrame stored(const packet::Frame& frame);
std::vector<StoredFrame> read_frames(packet::CaptureReader& reader);
std::vector<StoredFrame> read_frames(const std::string& path);

}  // namespace edgeutils::testing
