#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <vector>

#include "common/time/hold.h"
#include "tools/fpscan/requests/detector.h"
#include "tools/fpscan/requests/sampler.h"
#include "tools/fpscan/watch/cadence.h"

namespace edgeutils::fpscan::requests {

struct RequestWatchOptions {
  double min_rate = 0;
  Duration hold{};
  std::vector<Sample> baseline;
};

// Follows a log second by second on its own clock, learns from quiet times, and keeps the rules.
class RequestWatcher {
 public:
  using Announce = std::function<void(std::vector<Finding> rules, Duration time, bool changed)>;

  RequestWatcher(RequestWatchOptions options, Announce announce);

  void add(const http::Request& request, Duration time);
  // No line came for this long.
  void waited(Duration duration);
  void finish();

 private:
  struct Rule {
    Fingerprint fingerprint;
    Finding finding;
    HoldDown hold;
    bool active = true;  // A released rule is kept to recognise a recurrence.
  };

  void advance_to(Duration time);
  void close_second();
  void learn(std::vector<Sample> second);
  bool analyse();
  bool note(const Flood& flood, const std::vector<Sample>& window);
  [[nodiscard]] bool any_active() const;
  void announce(bool changed);

  RequestWatchOptions options_;
  Announce announce_;
  RequestSampler sampler_;
  std::deque<std::vector<Sample>> seconds_;
  std::vector<Sample> baseline_;  // The given samples, then the learnt ones.
  std::size_t given_ = 0;
  std::uint64_t lessons_ = 0;
  double usual_weight_ = 0;  // Of a window at the last analysis that found nothing.
  int seconds_unexamined_ = 0;
  std::vector<Rule> rules_;
  // Our clock starts at 0 and never steps back; the log's is ours plus the offset.
  std::optional<Duration> offset_;
  std::optional<Duration> leap_;
  Duration now_{};
  Duration second_end_ = std::chrono::seconds(1);
  Duration last_line_{};
  Duration idle_{};
  Cadence cadence_{options_.hold};
};

}  // namespace edgeutils::fpscan::requests
