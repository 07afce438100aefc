#include "tools/fpscan/input/feed.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/base/text.h"
#include "common/http/log_reader.h"
#include "common/io/diagnostics.h"
#include "common/packet/capture_reader.h"
#include "common/report/progress.h"
#include "common/time/timestamp.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kFramesToRecognise = 64;

struct HeldFrame {
  packet::Frame frame;
  std::vector<std::uint8_t> bytes;
};

// Holds back the first frames for as long as they could be a collector's capture: exports, but for
// the odd other frame. Gives the name of their protocol, or null. A pipe that starts with anything
// else gives up its first frame at once.
const char* leading_exports(packet::CaptureReader& reader, bool is_pipe,
                            std::vector<HeldFrame>& held) {
  const char* protocol = nullptr;
  std::size_t others = 0;
  for (packet::Frame frame; held.size() < kFramesToRecognise && reader.next(frame);) {
    held.push_back({frame, {frame.bytes.begin(), frame.bytes.end()}});
    held.back().frame.bytes = held.back().bytes;
    if (const char* found = export_protocol_of(frame)) {
      protocol = found;
    } else if (++others > kFramesToRecognise / 4 || (is_pipe && held.size() == 1)) {
      break;
    }
  }
  return 4 * others < held.size() ? protocol : nullptr;
}

}  // namespace

Feed::Feed(FeedOptions options, Sink& sink)
    : options_(std::move(options)),
      sink_(sink),
      collector_(options_, !options_.recognise_exports, sink) {}

std::string FeedCounts::summary() const {
  return exports.summary() +
         (lost > 0 ? "; " + format_integer(lost) + " lost before they were read" : "");
}

void Feed::read_captures(Input& first, const std::vector<std::string>& paths) {
  read_capture(first);
  for (std::size_t i = 1; i < paths.size(); ++i) {
    Input input(paths[i]);
    read_capture(input);
  }
  if (frames_ == 0) {
    throw Error(first.name(), "the capture holds no packet",
                "capture again, and check the interface and the filter");
  }
  collector_.finish();
  if (!has_packets_) collector_.refuse_if_empty(first.name());
}

void Feed::read_capture(Input& input) {
  if (input.is_regular_file() && !packet::looks_like_capture(input.peek(4)) &&
      http::looks_like_access_log(input.peek(4096))) {
    throw Error(input.name(), "this is an access log, where a capture is expected", kScanApartHint);
  }
  Progress progress(input.name(), "packets");
  packet::CaptureReader reader(input.name(), [&](std::span<std::uint8_t> into) {
    if (const auto size = input.file_size()) {
      progress.update(frames_, static_cast<double>(input.file_position()) / (*size + 1));
    } else {
      for (Duration since = monotonic_clock(); !input.wait(kFeedPatience);) {
        const Duration now = monotonic_clock();
        sink_.waited(now - std::exchange(since, now));
      }
      progress.update(frames_);
    }
    return input.read(reinterpret_cast<char*>(into.data()), into.size());
  });

  std::vector<HeldFrame> held;
  bool exports = options_.names_exporters();
  if (!exports && (options_.recognise_exports || input.is_regular_file())) {
    if (const char* protocol = leading_exports(reader, !input.is_regular_file(), held)) {
      note(input.name() + " holds " + protocol + "; reading the packets that it sampled");
      exports = true;
    }
  }
  for (HeldFrame& each : held) deliver({&each.frame, 1}, exports);
  std::array<packet::Frame, 64> room;
  std::uint64_t lost = 0;
  for (auto batch = reader.next_batch(room); !batch.empty(); batch = reader.next_batch(room)) {
    count_lost(reader.lost() - lost);
    lost = reader.lost();
    deliver(batch, exports);
  }
  reader.warn_if_cut();
}

void Feed::deliver(std::span<packet::Frame> frames, bool as_exports) {
  frames_ += frames.size();
  if (as_exports) {
    for (const packet::Frame& frame : frames) collector_.add(frame);
    return;
  }
  has_packets_ = true;
  if (options_.sample_rate != 1 || lost_to_spread_ != 0) {
    for (packet::Frame& frame : frames) {
      if (frame.sample_rate == 1) frame.sample_rate = options_.sample_rate;
      if (lost_to_spread_ != 0) make_up_for_losses(frame);
    }
  }
  sink_.add(frames);
}

void Feed::count_lost(std::uint64_t frames) {
  frames = std::min<std::uint64_t>(frames, UINT32_MAX);
  lost_ += frames;
  lost_to_spread_ += frames;
}

// Lost frames were like those around them. Several stand in, so that none weighs too much.
void Feed::make_up_for_losses(packet::Frame& frame) {
  const std::uint64_t extra = std::min<std::uint64_t>(lost_to_spread_ / 256 + 1, UINT16_MAX);
  lost_to_spread_ -= extra;
  frame.sample_rate = std::min<std::uint64_t>(frame.sample_rate * (1 + extra), UINT32_MAX);
}

}  // namespace edgeutils::fpscan
