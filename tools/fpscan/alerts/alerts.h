// Tells people what a watcher finds: events, notifications, metrics and evidence. All of its
// writing happens on other threads, and no failure of it is more than a warning.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "common/http/request.h"
#include "tools/fpscan/alerts/evidence.h"
#include "tools/fpscan/alerts/metrics.h"

namespace edgeutils {
class Command;
}

namespace edgeutils::fpscan {

struct AlertOptions {
  void declare(Command& command);
  // Throws if options contradict each other.
  void check(bool is_watching) const;
  [[nodiscard]] bool is_any_given() const { return events || notify || metrics || save_directory; }

  std::optional<std::string> events;
  std::optional<std::string> notify;
  std::optional<std::string> metrics;
  std::optional<std::string> save_directory;
  std::optional<std::uint64_t> save_size;
};

class Alerts {
 public:
  // `unit` is "packet" or "request", and `name` the ruleset's.
  Alerts(const AlertOptions& options, std::string unit, std::string name);

  // The input, before the watcher gets it.
  void add(std::span<const packet::Frame> frames);
  void add(const http::Request& request);
  void follow(const TickSummary& tick);
  // At the end of the input, which is not the end of an attack.
  void finish();

 private:
  [[nodiscard]] std::string event_line(const AttackEvent& event, std::int64_t time_ns) const;
  void announce(const std::string& line);
  void write_metrics();

  const AlertOptions& options_;
  std::string unit_;
  std::string name_;
  AttackTracker tracker_;
  WatchMetrics metrics_;
  Duration next_metrics_{};
  std::optional<EvidenceKeeper> evidence_;
  std::optional<Background> event_writer_;
  std::optional<Background> metrics_writer_;
  std::optional<Background> notifier_;
};

}  // namespace edgeutils::fpscan
