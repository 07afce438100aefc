#include "tools/fpscan/input/netflow_message.h"

#include <algorithm>

#include "tools/fpscan/input/wire_reader.h"

namespace edgeutils::fpscan {
namespace {

bool read_sets(WireReader& reader, std::size_t uncaptured, NetflowMessage& message) {
  const std::uint16_t template_set = message.version == 9 ? 0 : 2;
  while (reader.left() >= 4) {
    const std::uint16_t id = reader.u16();
    const std::size_t length = reader.u16();
    if (id == 0 && length == 0) break;  // Padding.
    const bool is_known =
        id >= NetflowMessage::kFirstDataSet || id == template_set || id == template_set + 1;
    if (!is_known || length < 4 || length - 4 > reader.left() + uncaptured) return false;
    message.sets.push_back({id, reader.take(std::min(length - 4, reader.left()))});
  }
  return !message.sets.empty();
}

}  // namespace

std::optional<NetflowMessage> NetflowMessage::parse(packet::Bytes bytes, std::size_t sent_size) {
  constexpr std::size_t kV5HeaderSize = 24;
  constexpr std::size_t kV5RecordSize = 48;
  bytes = bytes.first(std::min(bytes.size(), sent_size));
  WireReader reader(bytes);
  NetflowMessage message{.version = reader.u16()};
  if (message.version != 5 && message.version != 9 && message.version != 10) return std::nullopt;
  const std::size_t count_or_size = reader.u16();
  if (message.version != 10) message.times.uptime = reader.u32();
  message.times.sent = std::chrono::seconds(reader.u32());
  reader.take(message.version == 5 ? 8 : 4);  // Nanoseconds in NetFlow 5, and the sequence number.
  if (message.version == 5) {
    message.domain = reader.u16();
    message.sampling_rate = reader.u16() & 0x3fffU;  // Its top bits say how packets are picked.
    const std::size_t size = count_or_size * kV5RecordSize;
    // Some exporters always send room for 30 records.
    const bool fits = count_or_size > 0 &&
                      (sent_size == kV5HeaderSize + size ||
                       (sent_size == kV5HeaderSize + 30 * kV5RecordSize && count_or_size < 30));
    if (!fits || !reader.ok()) return std::nullopt;
    message.sets.push_back({kFirstDataSet, reader.take(std::min(size, reader.left()))});
    return message;
  }
  message.domain = reader.u32();
  if (message.version == 10 && count_or_size != sent_size) return std::nullopt;
  if (!read_sets(reader, sent_size - bytes.size(), message)) return std::nullopt;
  return message;
}

}  // namespace edgeutils::fpscan
