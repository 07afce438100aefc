#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tools/fpscan/input/feed.h"
#include "tools/fpscan/sample/sampler.h"
#include "tools/fpscan/watch/baseline.h"
#include "tools/fpscan/watch/rule_book.h"

namespace edgeutils::fpscan {

inline constexpr Duration kWatchTick = std::chrono::milliseconds(200);

struct WatchOptions {
  SamplerOptions sampler;
  Thresholds thresholds;
  Duration hold = std::chrono::seconds(60);
  std::vector<Sample> baseline;
  std::vector<std::string> allowed;  // Expressions.
};

// The whole ruleset at one moment.
struct Announcement {
  std::vector<Finding> findings;
  Duration elapsed{};        // Since the watcher started.
  std::int64_t time_ns = 0;  // On the input's clock; 0 before its first frame.
  bool changed = false;      // Or only repeated.
};

// Turns a stream of frames into a stream of rulesets. It reads no clock: time is that of the
// frames, which may jump either way, and what waited() adds when they stop.
class Watcher final : public Sink {
 public:
  Watcher(WatchOptions options, std::function<void(const Announcement&)> announce);

  void add(std::span<const packet::Frame> frames) override;
  void reach(std::int64_t time_ns) override;
  void waited(Duration duration) override;
  // Looks at what is left. The end of the input is not the end of a flood, so rules stay.
  void finish();

  [[nodiscard]] const Totals& totals() const { return sampler_.totals(); }

 private:
  void sample_timed_frames();
  void advance_to(Duration time);
  void close_tick();
  [[nodiscard]] std::vector<Sample> recent_samples() const;
  bool analyse();
  void learn(std::vector<Sample> window, std::span<const FloodVector> weak_vectors);

  WatchOptions options_;
  std::function<void(const Announcement&)> announce_;
  Sampler sampler_;
  LearntBaseline baseline_;
  RuleBook rules_;
  std::deque<std::vector<Sample>> ticks_;  // Newest last.

  std::vector<packet::Frame> timed_;  // Frames on our clock, on their way to the sampler.

  // All times are since the watcher started.
  std::optional<Duration> input_epoch_;  // The input's clock when ours read 0.
  Duration now_{};
  Duration tick_end_ = kWatchTick;
  Duration last_input_{};
  Duration idle_{};
  Duration next_lesson_{};
  Duration last_without_vectors_{};
  Cadence cadence_{options_.hold};
};

}  // namespace edgeutils::fpscan
