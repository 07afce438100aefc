#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/base/address.h"
#include "common/base/units.h"
#include "common/io/input.h"
#include "tools/fpscan/input/input_options.h"
#include "tools/fpscan/record.h"

namespace edgeutils::fpscan {

// How long a feed waits for input before it tells its sink that time has passed.
inline constexpr Duration kFeedPatience = std::chrono::milliseconds(50);

inline constexpr const char* kScanApartHint =
    "scan captures and logs apart, each with a baseline of its own kind";

struct FeedOptions : InputOptions {
  // Without sflow_from: whether a pipe that starts with nothing but sFlow is read as its samples.
  // A watcher's stream may be an attacker's packets, which must not be taken for samples.
  bool recognise_exports = true;
};

struct FeedCounts {
  // For the summary line, each part after "; ".
  [[nodiscard]] std::string summary() const;

  std::uint64_t frames = 0;  // As stored or received.
  std::uint64_t lost = 0;    // By the sampler or the kernel, before we read them.
  std::uint64_t sflow_datagrams = 0;
  std::uint64_t not_sflow = 0;  // Frames passed over when reading sFlow.
  std::uint64_t untrusted = 0;  // Frames from outside sflow_from.
};

// Brings frames from where they are to a sink, each with the number of packets that it stands for.
class Feed {
 public:
  Feed(FeedOptions options, Sink& sink);

  // Throws if the input is no capture.
  void read_capture(Input& input);
  // Reads `first`, which is paths[0], and the rest. Throws if together they hold no packet: that
  // does not show that there is no flood.
  void read_captures(Input& first, const std::vector<std::string>& paths);
  // Reads the live input of the options. Returns only by throwing.
  [[noreturn]] void read_live();

  [[nodiscard]] const FeedCounts& counts() const { return counts_; }

 private:
  [[noreturn]] void read_interface(const std::string& name);
  [[noreturn]] void read_sflow_socket(const std::string& endpoint);
  void deliver(std::span<packet::Frame> frames, bool as_sflow);
  void count_lost(std::uint64_t frames);
  void make_up_for_losses(packet::Frame& frame);
  void deliver_sflow_in(const packet::Frame& frame);
  void deliver_sflow(packet::Bytes datagram, const IpAddress& sender, std::int64_t time_ns);

  FeedOptions options_;
  Sink& sink_;
  FeedCounts counts_;
  std::uint64_t lost_to_spread_ = 0;
  std::vector<packet::Frame> sflow_frames_;
};

}  // namespace edgeutils::fpscan
