#include "tools/fpscan/input/feed.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/base/text.h"
#include "common/http/log_reader.h"
#include "common/io/diagnostics.h"
#include "common/packet/capture_reader.h"
#include "common/packet/view.h"
#include "common/report/progress.h"
#include "common/time/timestamp.h"
#include "tools/fpscan/input/sflow.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kFramesToRecognise = 64;

struct HeldFrame {
  packet::Frame frame;
  std::vector<std::uint8_t> bytes;
};

bool carries_sflow(const packet::Frame& frame) {
  const packet::View view = packet::decode(frame.bytes, frame.link, packet::Unwrap::link);
  std::vector<packet::Frame> samples;
  return view.transport == packet::Transport::udp && read_sflow(view.payload(), 0, samples);
}

// Holds back the first frames for as long as they could be a collector's capture: sFlow, but for
// the odd other frame. Any other capture gives up its first frame at once.
bool starts_with_sflow(packet::CaptureReader& reader, std::vector<HeldFrame>& held) {
  std::size_t others = 0;
  for (packet::Frame frame; held.size() < kFramesToRecognise && reader.next(frame);) {
    held.push_back({frame, {frame.bytes.begin(), frame.bytes.end()}});
    held.back().frame.bytes = held.back().bytes;
    if (!carries_sflow(frame) && (++others > kFramesToRecognise / 4 || held.size() == 1)) break;
  }
  return 4 * others < held.size();
}

}  // namespace

Feed::Feed(FeedOptions options, Sink& sink) : options_(std::move(options)), sink_(sink) {}

std::string FeedCounts::summary() const {
  std::string text = sflow_datagrams > 0 ? "; " + plural(sflow_datagrams, "sFlow datagram") : "";
  const auto mention = [&](std::uint64_t count, const char* what) {
    if (count > 0) text += "; " + format_integer(count) + " " + what;
  };
  mention(not_sflow, "not understood (not sFlow version 5)");
  mention(untrusted, "ignored (not from --sflow-from)");
  mention(lost, "lost before they were read");
  return text;
}

void Feed::read_captures(Input& first, const std::vector<std::string>& paths) {
  read_capture(first);
  for (std::size_t i = 1; i < paths.size(); ++i) {
    Input input(paths[i]);
    read_capture(input);
  }
  if (counts_.frames == 0) {
    throw Error(first.name(), "the capture holds no packet",
                "capture again, and check the interface and the filter");
  }
  if (counts_.untrusted > 0 && counts_.sflow_datagrams == 0) {
    throw Error(first.name(), "the capture holds no sFlow from the given senders",
                "name your agents with --sflow-from");
  }
}

void Feed::read_capture(Input& input) {
  if (input.is_regular_file() && !packet::looks_like_capture(input.peek(4)) &&
      http::looks_like_access_log(input.peek(4096))) {
    throw Error(input.name(), "this is an access log, where a capture is expected", kScanApartHint);
  }
  Progress progress(input.name(), "packets");
  packet::CaptureReader reader(input.name(), [&](std::span<std::uint8_t> into) {
    if (const auto size = input.file_size()) {
      progress.update(counts_.frames, static_cast<double>(input.file_position()) / (*size + 1));
    } else {
      for (Duration since = monotonic_clock(); !input.wait(kFeedPatience);) {
        const Duration now = monotonic_clock();
        sink_.waited(now - std::exchange(since, now));
      }
      progress.update(counts_.frames);
    }
    return input.read(reinterpret_cast<char*>(into.data()), into.size());
  });

  std::vector<HeldFrame> held;
  bool sflow = !options_.sflow_from.empty();
  if (!sflow && (options_.recognise_exports || input.is_regular_file())) {
    sflow = starts_with_sflow(reader, held);
    if (sflow) note(input.name() + " holds sFlow; reading the packets that it sampled");
  }
  for (HeldFrame& each : held) deliver({&each.frame, 1}, sflow);
  std::array<packet::Frame, 64> room;
  std::uint64_t lost = 0;
  for (auto batch = reader.next_batch(room); !batch.empty(); batch = reader.next_batch(room)) {
    count_lost(reader.lost() - lost);
    lost = reader.lost();
    deliver(batch, sflow);
  }
  reader.warn_if_cut();
}

void Feed::deliver(std::span<packet::Frame> frames, bool as_sflow) {
  counts_.frames += frames.size();
  if (as_sflow) {
    for (const packet::Frame& frame : frames) deliver_sflow_in(frame);
    return;
  }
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
  counts_.lost += frames;
  lost_to_spread_ += frames;
}

// Lost frames were like those around them. Several stand in, so that none weighs too much.
void Feed::make_up_for_losses(packet::Frame& frame) {
  const std::uint64_t extra = std::min<std::uint64_t>(lost_to_spread_ / 256 + 1, UINT16_MAX);
  lost_to_spread_ -= extra;
  frame.sample_rate = std::min<std::uint64_t>(frame.sample_rate * (1 + extra), UINT32_MAX);
}

void Feed::deliver_sflow_in(const packet::Frame& frame) {
  const packet::View view = packet::decode(frame.bytes, frame.link, packet::Unwrap::link);
  if (view.transport == packet::Transport::udp) {
    deliver_sflow(view.payload(), view.source_address(), frame.time_ns);
  } else {
    ++counts_.not_sflow;
  }
  sink_.reach(frame.time_ns);
}

void Feed::deliver_sflow(packet::Bytes datagram, const IpAddress& sender, std::int64_t time_ns) {
  const std::vector<Prefix>& trusted = options_.sflow_from;
  const auto holds_sender = [&](const Prefix& prefix) { return prefix.contains(sender); };
  if (!read_sflow(datagram, time_ns, sflow_frames_)) {
    ++counts_.not_sflow;
  } else if (!trusted.empty() && std::none_of(trusted.begin(), trusted.end(), holds_sender)) {
    if (++counts_.untrusted == 1) {
      warn(Location("--sflow-from"), "ignoring sFlow from " + to_string(sender),
           "if that is your agent, add another --sflow-from for it");
    }
  } else {
    ++counts_.sflow_datagrams;
    sink_.add(sflow_frames_);
  }
}

}  // namespace edgeutils::fpscan
