#include "tools/fpscan/input/sflow.h"

#include <algorithm>
#include <optional>

namespace edgeutils::fpscan {
namespace {

constexpr std::uint32_t kFlowSample = 1;
constexpr std::uint32_t kExpandedFlowSample = 3;
constexpr std::uint32_t kRawHeaderRecord = 1;
constexpr std::uint32_t kMostSamples = 8192;  // No more fit in a datagram.

// XDR: big-endian words. Past the end it reads zeros, and ok() turns false.
class XdrReader {
 public:
  explicit XdrReader(packet::Bytes bytes) : rest_(bytes) {}

  std::uint32_t word() {
    const packet::Bytes bytes = take(4);
    return ok_ ? packet::load_be32(bytes.data()) : 0;
  }

  void skip_words(std::size_t count) { take(4 * count); }

  // Bytes that follow their length. Some agents leave out the padding of the last.
  packet::Bytes opaque() {
    const std::size_t length = word();
    const packet::Bytes bytes = take(length);
    take(std::min(-length % 4, rest_.size()));
    return bytes;
  }

  [[nodiscard]] bool ok() const { return ok_; }

 private:
  packet::Bytes take(std::size_t count) {
    ok_ = ok_ && count <= rest_.size();
    if (!ok_) return {};
    const packet::Bytes bytes = rest_.first(count);
    rest_ = rest_.subspan(count);
    return bytes;
  }

  packet::Bytes rest_;
  bool ok_ = true;
};

std::optional<packet::Frame> read_raw_header(XdrReader record) {
  const std::uint32_t protocol = record.word();
  const std::uint32_t length = record.word();
  const std::uint32_t stripped = record.word();
  const packet::Bytes header = record.opaque();
  if (!record.ok() || (protocol != 1 && protocol != 11 && protocol != 12)) return std::nullopt;
  return packet::Frame{
      .bytes = header,
      .wire_length = std::max<std::uint32_t>(length - std::min(length, stripped), header.size()),
      .link = protocol == 1 ? packet::LinkType::ethernet : packet::LinkType::raw};
}

std::optional<packet::Frame> read_flow_sample(XdrReader sample, bool expanded) {
  sample.skip_words(expanded ? 3 : 2);  // Sequence number and data source.
  const std::uint32_t rate = sample.word();
  sample.skip_words(expanded ? 6 : 4);  // Pool, drops, and the input and output interfaces.
  for (std::uint32_t records = sample.word(); records > 0 && sample.ok(); --records) {
    const std::uint32_t format = sample.word();
    const XdrReader record(sample.opaque());
    if (format != kRawHeaderRecord) continue;
    if (std::optional<packet::Frame> frame = read_raw_header(record)) {
      frame->sample_rate = std::max(rate, 1U);
      return frame;
    }
  }
  return std::nullopt;
}

}  // namespace

bool read_sflow(packet::Bytes datagram, std::int64_t time_ns, std::vector<packet::Frame>& frames) {
  frames.clear();
  XdrReader reader(datagram);
  const std::uint32_t version = reader.word();
  const std::uint32_t address_type = reader.word();  // None, IPv4 or IPv6.
  if (version != 5 || address_type > 2) return false;
  reader.skip_words(address_type == 2 ? 4 : address_type);
  reader.skip_words(3);  // Sub-agent, sequence number and uptime.
  const std::uint32_t samples = reader.word();
  if (samples == 0 || samples > kMostSamples) return false;
  for (std::uint32_t i = 0; i < samples; ++i) {
    const std::uint32_t format = reader.word();
    const XdrReader sample(reader.opaque());
    if (!reader.ok()) return i > 0;
    if (format != kFlowSample && format != kExpandedFlowSample) continue;
    if (auto frame = read_flow_sample(sample, format == kExpandedFlowSample)) {
      frame->time_ns = time_ns;
      frames.push_back(*frame);
    }
  }
  return true;
}

}  // namespace edgeutils::fpscan
