// Groups a watcher's rules into attacks. An attack lasts for as long as its victim has any rule, so
// a rule that is narrowed or replaced changes the attack and does not end it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/fpscan/report/tick_summary.h"

namespace edgeutils::fpscan {

// Counts over a time that has no bound, in steps that double in length as it grows.
class Timeline {
 public:
  void add(Duration from, Duration length, double count);
  // In kTimelineSteps equal parts of the time up to `end`.
  [[nodiscard]] std::vector<double> steps_until(Duration end) const;

 private:
  Duration step_ = std::chrono::milliseconds(50);
  std::vector<double> counts_;
};

// A volume with its busiest second.
struct Traffic {
  void add(const Volume& volume, Duration length);

  Volume total;
  Volume peak;  // Per second.
  Volume this_second;
  Duration this_second_length{};
};

struct Attack {
  struct Vector {
    Finding finding;  // The latest.
    Traffic traffic;
    Duration active{};
    Timeline timeline;
  };

  // Of all its vectors so far, those that have ended too.
  [[nodiscard]] Report report() const;

  std::string id;  // Such as "20240620T174705Z-5d41402a", which sorts by time.
  std::string victim;
  std::int64_t start_ns = 0;
  Duration began{};            // On the watcher's clock.
  Duration length{};           // So far.
  std::vector<Finding> rules;  // In force.
  std::vector<Vector> vectors;
  Traffic traffic;
  double all_count = 0;  // Of all traffic meanwhile.
  Timeline other;
};

bool is_attack_id(std::string_view text);

struct AttackEvent {
  enum class Kind : std::uint8_t { start, change, end };
  Kind kind;
  Attack attack;
};

class AttackTracker {
 public:
  explicit AttackTracker(std::string watcher_name) : watcher_name_(std::move(watcher_name)) {}

  std::vector<AttackEvent> follow(const TickSummary& tick);
  [[nodiscard]] const std::vector<Attack>& attacks() const { return attacks_; }

 private:
  std::size_t find_or_start(const Finding& finding, const TickSummary& tick);

  std::string watcher_name_;
  std::vector<Attack> attacks_;
};

}  // namespace edgeutils::fpscan
