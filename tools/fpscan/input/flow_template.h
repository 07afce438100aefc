#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/packet/bytes.h"
#include "tools/fpscan/input/wire_reader.h"

// The templates of NetFlow 9 (RFC 3954) and IPFIX (RFC 7011), which say what a record holds.
namespace edgeutils::fpscan {

// The values that are of use. flow_template.cpp has their numbers in IANA's registry.
enum class Element : std::uint8_t {
  // Kept as bytes.
  source_v4,
  destination_v4,
  source_v6,
  destination_v6,
  ethernet_frame,
  ip_packet,
  // Kept as numbers.
  packets,
  bytes,
  other_packets,  // Counts of other kinds, for records without the usual ones.
  other_bytes,
  reverse_packets,  // Of the answers, in a record of both directions.
  reverse_bytes,
  reverse_tcp_flags,
  ip_version,
  protocol,
  source_port,
  destination_port,
  tcp_flags,
  icmp_type_and_code,
  icmp_type,
  icmp_code,
  least_ttl,
  most_ttl,
  fragment_offset,
  fragment_flags,
  frame_size,
  frame_bytes_exported,
  input,
  output,
  direction,
  sampler,
  sampling_rate,
  packets_taken,
  packets_skipped,
  population,
  probability,
  start_uptime,  // In milliseconds since the exporter started.
  end_uptime,
  boot_time,  // These three in nanoseconds since 1970, whatever unit they came in.
  start_time,
  end_time,
  duration,  // In nanoseconds.
  unused,
};
inline constexpr std::size_t kElementCount = static_cast<std::size_t>(Element::unused);
inline constexpr std::size_t kByteElements = static_cast<std::size_t>(Element::packets);

// One record. An element that it lacks is 0, or empty.
class FlowValues {
 public:
  [[nodiscard]] bool has(Element element) const { return (present_ >> index(element) & 1U) != 0; }
  [[nodiscard]] std::uint64_t operator[](Element element) const { return numbers_[index(element)]; }
  [[nodiscard]] packet::Bytes bytes(Element element) const { return bytes_[index(element)]; }

  // Where a record repeats an element, as for the headers of a tunnel, the last that is not 0 wins.
  void set(Element element, std::uint64_t number) {
    present_ |= std::uint64_t{1} << index(element);
    if (number != 0) numbers_[index(element)] = number;
  }
  void set_bytes(Element element, packet::Bytes bytes) {
    present_ |= std::uint64_t{1} << index(element);
    bytes_[index(element)] = bytes;
  }

 private:
  static std::size_t index(Element element) { return static_cast<std::size_t>(element); }

  std::uint64_t present_ = 0;
  std::array<packet::Bytes, kByteElements> bytes_{};
  std::array<std::uint64_t, kElementCount> numbers_{};
};

class FlowTemplate {
 public:
  enum class Kind : std::uint8_t { v9_data, v9_options, ipfix_data, ipfix_options };

  // Reads the next template of a set, after its id. Nothing if it is cut or has no content.
  static std::optional<FlowTemplate> parse(WireReader& set, Kind kind);
  // NetFlow 5 has one fixed layout.
  static const FlowTemplate& of_version_5();

  // Takes the next record off `set`. False if no whole one is left.
  bool read(WireReader& set, FlowValues& values) const;

  bool operator==(const FlowTemplate&) const = default;
  // Whether its records describe the exporter, and not traffic.
  [[nodiscard]] bool is_options() const { return is_options_; }
  [[nodiscard]] std::size_t memory() const { return sizeof *this + fields_.size() * sizeof(Field); }

 private:
  struct Field {
    bool operator==(const Field&) const = default;

    Element element;
    std::uint16_t length;
    std::int64_t unit_ns;  // Of a time; see flow_template.cpp.
  };

  void add_field(std::uint32_t enterprise, std::uint16_t number, std::uint16_t length);

  std::vector<Field> fields_;
  std::size_t least_length_ = 0;
  bool is_options_ = false;
};

}  // namespace edgeutils::fpscan
