#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "common/time/input_clock.h"
#include "tools/fpscan/engine/thresholds.h"
#include "tools/fpscan/watch/rule_book.h"

namespace edgeutils::fpscan {

struct WatchOptions {
  Thresholds thresholds;
  Duration hold = std::chrono::minutes(1);
  Parameters parameters;
  std::function<void(const TickSummary&)> on_tick;  // May be empty.
};

// The whole ruleset at one moment.
struct Announcement {
  std::vector<Finding> findings;
  std::vector<std::string> remarks;  // New since the last one.
  Duration elapsed{};                // Since the watcher started.
  std::int64_t time_ns = 0;          // On the input's clock; 0 before its first record.
  bool changed = false;              // Or only repeated.
};

// Turns a stream of traffic into a stream of rulesets. It reads no clock: time is that of the
// input, which may jump either way, and what pass() adds while it is silent. A front end's watcher
// derives from this, and keeps the samples.
class Watcher {
 public:
  using Announce = std::function<void(const Announcement&)>;
  virtual ~Watcher() = default;

  // Gives the watcher's own time, which the record with this time should carry.
  Duration see(std::int64_t time_ns);
  void pass(Duration silence);

 protected:
  struct Pace {
    Duration tick;
    std::size_t longest_window;  // In ticks.
  };
  struct Window {
    Rows rows;
    Rows recent;  // Those of the last tick.
    Detection detection;
  };

  Watcher(WatchOptions options, Pace pace, Announce announce);

  // Puts the samples since the last call behind those kept, and drops all but the last `kept`
  // ticks.
  virtual Rows take_tick(std::size_t kept) = 0;
  virtual Window analyse(std::size_t ticks) = 0;  // The last so many.
  // Ordinary traffic, to be learnt after `probation` unless forget_recent() is called first.
  virtual void offer(const Rows& rows, Duration probation) = 0;
  virtual void forget_recent() = 0;
  // Rules from another source than the analysis, each in force for the tick that it is given in.
  // Their evidence counts up from tick to tick.
  virtual std::vector<Finding> other_findings() { return {}; }

  void close_tick();
  [[nodiscard]] Duration now() const { return now_; }
  [[nodiscard]] bool has_seen_calm() const { return has_seen_calm_; }
  // For how long there have been rules.
  [[nodiscard]] double flood_seconds() const { return to_seconds(now_ - last_without_rules_); }

  WatchOptions options_;
  Pace pace_;

 private:
  struct Tick {
    std::size_t samples = 0;
    double weight = 0;
  };

  void advance_to(Duration time);
  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] std::size_t ticks_to_analyse() const;
  [[nodiscard]] bool could_be_flood(const Rows& rows, double factor) const;
  void react(const Window& window);
  void learn(const Window& window);
  void remark(std::vector<std::string> remarks);

  Announce announce_;
  RuleBook rules_;
  std::vector<Finding> others_;
  std::deque<Tick> ticks_;  // Newest last.
  InputClock clock_;
  std::vector<std::string> remarks_;
  std::deque<std::string> past_remarks_;
  bool has_seen_calm_ = false;
  bool has_spoken_ = false;
  bool has_input_ = false;

  // All times are since the watcher started.
  Duration now_{};
  Duration lead_{};  // Of our clock over the input's.
  Duration silence_{};
  Duration tick_end_;
  Duration next_learning_{};
  Duration next_repeat_;
  Duration last_without_floods_{};
  Duration last_without_rules_{};
  Duration last_with_rules_{};
};

}  // namespace edgeutils::fpscan
