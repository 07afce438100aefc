#include "tools/fpscan/alerts/recorder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "common/base/address.h"
#include "common/packet/ethernet.h"
#include "common/packet/pcapng_writer.h"
#include "common/packet/view.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::uint32_t kRecordedBytes = 256;
constexpr std::size_t kBlockOverhead = 52;  // Of a pcapng packet with the host's facts.
constexpr std::uint32_t kMostThinning = 1U << 20;

bool concerns(const packet::Frame& frame, const Prefix& victim) {
  return std::ranges::any_of(
      std::array{packet::Unwrap::link, packet::Unwrap::tunnels}, [&](auto depth) {
        const packet::View view = packet::decode(frame.bytes, frame.link, depth);
        return view.is_ip() && (victim.contains(view.destination_address()) ||
                                victim.contains(view.source_address()));
      });
}

}  // namespace

std::string encode_excerpt(const Excerpt& excerpt, const std::string& victim) {
  const std::optional<Prefix> prefix = to_prefix(victim);
  std::optional<packet::PcapngWriter> writer;
  std::string lines;
  for (const auto& recording : excerpt) {
    if (recording->frames.empty()) lines += recording->bytes;
    const auto* next = reinterpret_cast<const std::uint8_t*>(recording->bytes.data());
    for (packet::Frame frame : recording->frames) {
      frame.bytes = {next, frame.bytes.size()};
      next += frame.bytes.size();
      if (!writer) writer.emplace(packet::PcapngWriter::Options{"fpscan", "", kRecordedBytes});
      if (!prefix || concerns(frame, *prefix)) writer->add(frame);
    }
  }
  return writer ? std::string(writer->pending()) : lines;
}

Recorder::Recorder(Duration memory, double bytes_per_second)
    : memory_(memory), bytes_per_second_(bytes_per_second), quota_(bytes_per_second) {}

// The thinning follows the tick before, and doubles whenever a sudden rise uses up the quota.
std::uint32_t Recorder::admit(std::size_t size) {
  offered_ += static_cast<double>(size);
  if (random_() % one_in_ != 0) return 0;
  const std::uint32_t weight = one_in_;
  kept_ += static_cast<double>(size);
  if (kept_ > quota_) {
    one_in_ = std::min(2 * one_in_, kMostThinning);
    kept_ = quota_ * 7 / 8;
  }
  return weight;
}

void Recorder::add(const packet::Frame& frame) {
  const std::uint64_t weight =
      admit(std::min<std::size_t>(frame.bytes.size(), kRecordedBytes) + kBlockOverhead);
  if (weight == 0) return;
  packet::Frame kept = packet::as_ethernet(frame, storage_);
  kept.bytes = kept.bytes.first(std::min<std::size_t>(kept.bytes.size(), kRecordedBytes));
  kept.sample_rate =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(weight * frame.sample_rate, UINT32_MAX));
  open_.bytes.append(reinterpret_cast<const char*>(kept.bytes.data()), kept.bytes.size());
  open_.frames.push_back(kept);
}

void Recorder::add_line(std::string_view line) {
  if (admit(line.size() + 1) != 0) open_.bytes.append(line).push_back('\n');
}

void Recorder::close_tick(Duration now, Duration length) {
  open_.ended = now;
  closed_.push_back(std::make_shared<const Recording>(std::exchange(open_, {})));
  while (now - closed_.front()->ended >= memory_) closed_.pop_front();
  quota_ = bytes_per_second_ * to_seconds(length);
  const double excess = std::ceil(std::exchange(offered_, 0) / quota_);
  one_in_ = std::bit_ceil(static_cast<std::uint32_t>(std::min<double>(excess, kMostThinning)));
  kept_ = 0;
}

Excerpt Recorder::after(Duration time) const {
  Excerpt excerpt;
  std::ranges::copy_if(closed_, std::back_inserter(excerpt),
                       [&](const auto& recording) { return recording->ended > time; });
  return excerpt;
}

}  // namespace edgeutils::fpscan
