// --metrics-out: a watcher's totals, in Prometheus' text format.
#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "common/base/address.h"
#include "common/time/timestamp.h"
#include "tools/fpscan/alerts/attacks.h"

namespace edgeutils::fpscan {

class WatchMetrics {
 public:
  void note_served(const IpAddress& client);
  void follow(const TickSummary& tick, const std::vector<AttackEvent>& events);
  // `unit` is "packet" or "request", and `name` the ruleset's.
  [[nodiscard]] std::string render(const std::string& unit, const std::string& name,
                                   Timestamp now) const;

 private:
  Volume all_;
  Volume matched_;
  std::size_t rules_ = 0;
  std::uint64_t started_ = 0;
  std::uint64_t ended_ = 0;
  std::set<IpAddress> users_;  // Since `users_since_`.
  Duration users_since_{};
  std::size_t users_before_ = 0;
};

}  // namespace edgeutils::fpscan
