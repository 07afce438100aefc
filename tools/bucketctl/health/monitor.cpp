#include "tools/bucketctl/health/monitor.h"

#include <fmt/core.h>

#include <algorithm>

#include "tools/bucketctl/table/edits.h"

namespace edgeutils::bucketctl {
namespace {

constexpr int kRampSteps = 4;

}  // namespace

bool is_watched(const Server& server) { return server.state == State::active || server.recovery; }

void HealthMonitor::watch(const Table& table, Timestamp now) {
  std::map<std::string, History> kept;
  for (const Server& server : table.servers) {
    if (!is_watched(server)) continue;
    const auto known = histories_.find(server.name);
    History history = known != histories_.end() && known->second.address == server.address
                          ? std::move(known->second)
                          : History{server.address, HoldDown(HoldDown::Time(settings_.rise)), now};
    const bool is_out = server.state == State::failed;
    if (is_out && !history.is_out) history.back_off.trigger(history.probes);
    history.is_out = is_out;
    kept.emplace(server.name, std::move(history));
  }
  histories_ = std::move(kept);
}

void HealthMonitor::record(const std::string& name, std::string fault) {
  const auto found = histories_.find(name);
  if (found == histories_.end()) return;
  History& history = found->second;
  ++history.probes;
  history.failures = fault.empty() ? 0 : std::min(history.failures + 1, settings_.fall);
  if (fault.empty()) return;
  history.last_fault = std::move(fault);
  if (history.is_out) history.back_off.trigger(history.probes);
}

bool HealthMonitor::is_deciding() const {
  return std::ranges::any_of(histories_, [&](const auto& entry) {
    const History& history = entry.second;
    return !history.is_out && history.failures > 0 && history.failures < settings_.fall;
  });
}

const std::string& HealthMonitor::last_fault(const std::string& name) const {
  return histories_.at(name).last_fault;
}

std::optional<double> HealthMonitor::next_share(const Server& server, Timestamp now) const {
  const History& history = histories_.at(server.name);
  if (!server.recovery || history.failures > 0 || history.probes.count() == 0) return std::nullopt;
  const bool due = history.is_out
                       ? !history.back_off.active(history.probes)
                       : now >= history.last_restored + settings_.ramp / (kRampSteps - 1);
  if (!due) return std::nullopt;
  return settings_.ramp.count() == 0 ? 1 : std::min(*server.recovery + 1.0 / kRampSteps, 1.0);
}

HealthChanges HealthMonitor::decide(const Table& table, Timestamp now) const {
  HealthChanges changes;
  std::size_t watched = 0;
  std::size_t dead = 0;
  bool any_left = false;
  for (const Server& server : table.servers) {
    if (!is_watched(server)) continue;
    const History& history = histories_.at(server.name);
    const bool failing = !history.is_out && history.failures >= settings_.fall;
    if (failing) changes.failed.push_back(server.name);
    if (const auto share = next_share(server, now)) changes.restored[server.name] = *share;
    if (!server.is_home()) continue;
    ++watched;
    // Those that have only begun to fail count too, or a broken check would get its first victims.
    if (history.is_out || history.failures > 0) ++dead;
    any_left = any_left || (!failing && server.effective_weight() > 0);
  }
  const bool too_many =
      static_cast<double>(dead) > settings_.max_failed * static_cast<double>(watched);
  if (!changes.failed.empty() && (too_many || !any_left)) {
    const std::string& example = changes.failed.front();
    changes.distrust = fmt::format(
        "{} of {} servers look dead, so the check is suspect and nobody more is failed ({}: {})",
        dead, watched, example, last_fault(example));
    changes.failed.clear();
  }
  return changes;
}

void HealthMonitor::apply(const HealthChanges& changes, Table& table, const Clock& clock) {
  if (!changes.failed.empty()) fail_servers(table, changes.failed, clock);
  for (const std::string& name : changes.failed) table.servers[table.index_of(name)].recovery = 0;
  for (const auto& [name, share] : changes.restored) {
    restore_server(table, name, share, clock);
    histories_.at(name).last_restored = clock.now;
  }
}

}  // namespace edgeutils::bucketctl
