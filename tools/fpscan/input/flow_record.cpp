#include "tools/fpscan/input/flow_record.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "common/packet/view.h"

namespace edgeutils::fpscan {
namespace {

// No link carries more in a day, and sums of many such counts still fit in a number.
constexpr std::uint64_t kMostPackets = std::uint64_t{1} << 46U;
constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 53U;

template <typename Integer>
std::optional<Integer> value_of(const FlowValues& values, Element element) {
  return values.has(element) ? std::optional(static_cast<Integer>(values[element])) : std::nullopt;
}

std::optional<IpAddress> address_in(packet::Bytes bytes, bool is_v6) {
  if (bytes.size() != (is_v6 ? 16 : 4)) return std::nullopt;
  return is_v6 ? IpAddress::from_v6_bytes(bytes.data()) : IpAddress::from_v4_bytes(bytes.data());
}

// Some templates have room for both families, and fill one with zeros.
bool describes_ipv6(const FlowValues& values) {
  if (!values.has(Element::destination_v4) && !values.has(Element::source_v4)) return true;
  const auto is_filled = [&](Element element) {
    return std::ranges::any_of(values.bytes(element), [](std::uint8_t byte) { return byte != 0; });
  };
  return is_filled(Element::destination_v6) &&
         (values[Element::ip_version] == 6 || !is_filled(Element::destination_v4));
}

void read_icmp(const FlowValues& values, Record& record) {
  if (values.has(Element::icmp_type)) {
    record.icmp_type = values[Element::icmp_type];
    record.icmp_code = value_of<std::uint8_t>(values, Element::icmp_code);
  } else if (values.has(Element::icmp_type_and_code) || values.has(Element::destination_port)) {
    // NetFlow 5 has both in the place of the port, and many later exporters keep them there.
    const std::uint64_t both = values[Element::icmp_type_and_code] != 0
                                   ? values[Element::icmp_type_and_code]
                                   : values[Element::destination_port];
    record.icmp_type = both >> 8U;
    record.icmp_code = both & 0xffU;
  }
}

std::optional<bool> is_fragmented(const FlowValues& values) {
  constexpr std::uint64_t kMoreFragments = 0x20;
  if (values[Element::fragment_offset] != 0 ||
      (values[Element::fragment_flags] & kMoreFragments) != 0) {
    return true;
  }
  const bool is_known = values.has(Element::fragment_offset) && values.has(Element::fragment_flags);
  return is_known ? std::optional(false) : std::nullopt;
}

}  // namespace

Record forward_record(const FlowValues& values) {
  Record record;
  const bool has_usual_counts = values.has(Element::packets);
  record.packets =
      std::min(values[has_usual_counts ? Element::packets : Element::other_packets], kMostPackets);
  record.bytes = std::min(
      values[values.has(Element::bytes) ? Element::bytes : Element::other_bytes], kMostBytes);
  const bool is_v6 = describes_ipv6(values);
  record.source = address_in(values.bytes(is_v6 ? Element::source_v6 : Element::source_v4), is_v6);
  record.destination =
      address_in(values.bytes(is_v6 ? Element::destination_v6 : Element::destination_v4), is_v6);
  record.protocol = value_of<std::uint8_t>(values, Element::protocol);
  const std::uint8_t protocol = record.protocol.value_or(0);
  if (protocol == packet::kProtocolTcp || protocol == packet::kProtocolUdp) {
    record.source_port = value_of<std::uint16_t>(values, Element::source_port);
    record.destination_port = value_of<std::uint16_t>(values, Element::destination_port);
  }
  if (protocol == packet::kProtocolTcp) {
    record.tcp_flags = value_of<std::uint8_t>(values, Element::tcp_flags);
  }
  if (protocol == (is_v6 ? packet::kProtocolIcmpv6 : packet::kProtocolIcmp)) {
    read_icmp(values, record);
  }
  const std::uint64_t ttl = values[Element::least_ttl];
  if (ttl != 0 && (!values.has(Element::most_ttl) || values[Element::most_ttl] == ttl)) {
    record.ttl = ttl;
  }
  record.fragmented = is_fragmented(values);
  return record;
}

std::optional<Record> reverse_record(const FlowValues& values, const Record& forward) {
  if (values[Element::reverse_packets] == 0) return std::nullopt;
  Record reverse = forward;
  reverse.packets = std::min(values[Element::reverse_packets], kMostPackets);
  reverse.bytes = std::min(values[Element::reverse_bytes], kMostBytes);
  std::swap(reverse.source, reverse.destination);
  std::swap(reverse.source_port, reverse.destination_port);
  if (reverse.tcp_flags)
    reverse.tcp_flags = value_of<std::uint8_t>(values, Element::reverse_tcp_flags);
  reverse.icmp_type = reverse.icmp_code = reverse.ttl = std::nullopt;
  reverse.fragmented.reset();
  return reverse;
}

std::optional<packet::Frame> sampled_frame(const FlowValues& values) {
  const bool is_ethernet = !values.bytes(Element::ethernet_frame).empty();
  packet::Frame frame{
      .bytes = values.bytes(is_ethernet ? Element::ethernet_frame : Element::ip_packet),
      .link = is_ethernet ? packet::LinkType::ethernet : packet::LinkType::raw};
  if (frame.bytes.empty()) return std::nullopt;
  std::uint64_t length = values[Element::frame_size];
  if (length == 0) {
    const packet::View view = packet::decode(frame.bytes, frame.link, packet::Unwrap::link);
    length = view.is_ip() ? view.ip_offset + view.ip_length() : frame.bytes.size();
  }
  // A field of fixed size is padded.
  std::uint64_t kept = std::min<std::uint64_t>(frame.bytes.size(), length);
  if (values[Element::frame_bytes_exported] != 0) {
    kept = std::min(kept, values[Element::frame_bytes_exported]);
  }
  frame.bytes = frame.bytes.first(kept);
  frame.wire_length = std::min<std::uint64_t>(length, UINT32_MAX);
  return frame;
}

Sighting observation_of(const FlowValues& values) {
  using Direction = Sighting::Direction;
  const std::uint64_t direction = values[Element::direction];
  return {!values.has(Element::direction) || direction > 1 ? Direction::unknown
          : direction == 0                                 ? Direction::ingress
                                                           : Direction::egress,
          static_cast<std::uint32_t>(values[Element::input]),
          static_cast<std::uint32_t>(values[Element::output])};
}

std::optional<std::uint32_t> stated_sampling_rate(const FlowValues& values) {
  const auto number = [&](Element element) { return static_cast<double>(values[element]); };
  const double taken = number(Element::packets_taken);
  double rate = number(Element::sampling_rate);
  if (values[Element::probability] != 0) {
    const std::uint64_t bits = values[Element::probability];
    rate = 1 / (bits <= UINT32_MAX ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                   : std::bit_cast<double>(bits));
  } else if (taken > 0 && values[Element::population] != 0) {
    rate = number(Element::population) / taken;
  } else if (taken > 0 && values.has(Element::packets_skipped)) {
    rate = (taken + number(Element::packets_skipped)) / taken;
  } else if (rate == 0) {
    rate = taken;  // Alone, some exporters give the whole interval here.
  }
  if (std::isnan(rate) || rate < 1 || rate > UINT32_MAX) return std::nullopt;
  return static_cast<std::uint32_t>(std::llround(rate));
}

}  // namespace edgeutils::fpscan
