#include "tools/fpscan/input/sflow.h"

#include <algorithm>
#include <optional>

#include "tools/fpscan/input/wire_reader.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::uint32_t kFlowSample = 1;
constexpr std::uint32_t kExpandedFlowSample = 3;
constexpr std::uint32_t kRawHeaderRecord = 1;
constexpr std::uint32_t kMostSamples = 8192;  // No more fit in a datagram.

// Bytes that follow their length. Some agents leave out the padding of the last.
packet::Bytes take_opaque(WireReader& reader) {
  const std::size_t length = reader.u32();
  const packet::Bytes bytes = reader.take(length);
  reader.take(std::min(-length % 4, reader.left()));
  return bytes;
}

// A data source or an interface: a kind, and a number that is an interface's if the kind is 0. A
// compact sample packs both into one word, with `number_bits` for the number.
std::uint32_t take_interface(WireReader& sample, bool expanded, unsigned number_bits) {
  const std::uint32_t first = sample.u32();
  const std::uint32_t number = expanded ? sample.u32() : first;
  return (expanded ? first : first >> number_bits) == 0 ? number : 0;
}

std::optional<packet::Frame> read_raw_header(WireReader record) {
  const std::uint32_t protocol = record.u32();
  const std::uint32_t length = record.u32();
  const std::uint32_t stripped = record.u32();
  const packet::Bytes header = take_opaque(record);
  if (!record.ok() || (protocol != 1 && protocol != 11 && protocol != 12)) return std::nullopt;
  return packet::Frame{
      .bytes = header,
      .wire_length = std::max<std::uint32_t>(length - std::min(length, stripped), header.size()),
      .link = protocol == 1 ? packet::LinkType::ethernet : packet::LinkType::raw};
}

std::optional<SflowDatagram::Sample> read_flow_sample(WireReader sample, bool expanded) {
  sample.u32();  // The sequence number.
  const std::uint32_t source = take_interface(sample, expanded, 24);
  const std::uint32_t rate = sample.u32();
  sample.take(8);  // The pool and the drops.
  Sighting where;
  where.input = take_interface(sample, expanded, 30);
  where.output = take_interface(sample, expanded, 30);
  if (source == where.output) where.direction = Sighting::Direction::egress;
  if (source == where.input) where.direction = Sighting::Direction::ingress;
  for (std::uint32_t records = sample.u32(); records > 0 && sample.ok(); --records) {
    const std::uint32_t format = sample.u32();
    const WireReader record(take_opaque(sample));
    if (format != kRawHeaderRecord) continue;
    if (std::optional<packet::Frame> frame = read_raw_header(record)) {
      frame->sample_rate = std::max(rate, 1U);
      return SflowDatagram::Sample{*frame, where};
    }
  }
  return std::nullopt;
}

}  // namespace

bool read_sflow(packet::Bytes bytes, SflowDatagram& datagram) {
  datagram.samples.clear();
  WireReader reader(bytes);
  const std::uint32_t version = reader.u32();
  const std::uint32_t address_type = reader.u32();  // None, IPv4 or IPv6.
  if (version != 5 || address_type > 2) return false;
  datagram.agent = {.is_v6 = address_type == 2};
  std::ranges::copy(reader.take(address_type == 2 ? 16 : 4 * address_type),
                    datagram.agent.bytes.begin());
  reader.take(12);  // Sub-agent, sequence number and uptime.
  const std::uint32_t samples = reader.u32();
  if (samples == 0 || samples > kMostSamples) return false;
  for (std::uint32_t i = 0; i < samples; ++i) {
    const std::uint32_t format = reader.u32();
    const WireReader sample(take_opaque(reader));
    if (!reader.ok()) return i > 0;
    if (format != kFlowSample && format != kExpandedFlowSample) continue;
    if (const auto found = read_flow_sample(sample, format == kExpandedFlowSample)) {
      datagram.samples.push_back(*found);
    }
  }
  return true;
}

}  // namespace edgeutils::fpscan
