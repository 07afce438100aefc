#include "tools/fpscan/alerts/metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/report/prometheus.h"

namespace edgeutils::fpscan {
namespace {

constexpr Duration kUserCountPeriod = std::chrono::seconds(10);
constexpr std::size_t kMostUsersCounted = 100'000;

}  // namespace

void WatchMetrics::note_served(const IpAddress& client) {
  if (users_.size() < kMostUsersCounted) users_.insert(client);
}

void WatchMetrics::follow(const TickSummary& tick, const std::vector<AttackEvent>& events) {
  all_ += tick.all;
  for (const Volume& volume : tick.matched) matched_ += volume;
  rules_ = tick.findings.size();
  started_ += std::ranges::count(events, AttackEvent::Kind::start, &AttackEvent::kind);
  ended_ += std::ranges::count(events, AttackEvent::Kind::end, &AttackEvent::kind);
  if (tick.elapsed - users_since_ < kUserCountPeriod) return;
  users_before_ = std::exchange(users_, {}).size();
  users_since_ = tick.elapsed;
}

std::string WatchMetrics::render(const std::string& unit, const std::string& name,
                                 Timestamp now) const {
  std::string text;
  const auto add = [&](const std::string& metric, std::string_view help, auto value) {
    text +=
        metric_header("fpscan_" + metric, metric.ends_with("_total") ? "counter" : "gauge", help);
    text += metric_sample("fpscan_" + metric, {{"ruleset", name}},
                          std::round(static_cast<double>(value)));
  };
  add("heartbeat_timestamp_seconds", "When the watcher last looked at its input.",
      to_seconds(now.time_since_epoch()));
  add("attacks_active", "Attacks that are going on.", started_ - ended_);
  add("attacks_total", "Attacks that have begun.", started_);
  add("rules", "Rules that are in force.", rules_);
  add("users_served", "Clients that were seen being served in the last ten seconds.",
      std::max(users_before_, users_.size()));
  add(unit + "s_total", "All that arrived.", all_.count);
  add(fmt::format("matched_{}s_total", unit), "What the rules in force matched.", matched_.count);
  if (unit != "packet") return text;
  add("bytes_total", "The IP bytes of all that arrived.", all_.bytes);
  add("matched_bytes_total", "The IP bytes that the rules in force matched.", matched_.bytes);
  return text;
}

}  // namespace edgeutils::fpscan
