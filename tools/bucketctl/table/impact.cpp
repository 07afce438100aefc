#include "tools/bucketctl/table/impact.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace edgeutils::bucketctl {
namespace {

bool reaches(const Bucket& bucket, ServerIndex server) {
  return server != kNobody && (bucket.current == server || bucket.previous == server);
}

// After a rehash a flow lands in any bucket, and survives only if that names its server by chance.
Impact impact_of_rehash(const Table& before, const Table& after) {
  const std::vector<ServerIndex> matched = match_servers(before, after);
  std::vector<double> current(after.servers.size());
  std::vector<double> previous(after.servers.size());
  const double one = 1 / static_cast<double>(after.buckets.size());
  for (const Bucket& bucket : after.buckets) {
    current[bucket.current] += one;
    if (bucket.previous != kNobody) previous[bucket.previous] += one;
  }
  double staying = 0;
  double surviving = 0;
  for (const Bucket& bucket : before.buckets) {
    const ServerIndex server = matched[bucket.current];
    if (server == kNobody) continue;
    staying += current[server];
    surviving += current[server] + previous[server];
  }
  const auto size = static_cast<double>(before.buckets.size());
  Impact impact;
  impact.rehashed = true;
  impact.moved = static_cast<std::size_t>(std::llround(size - staying));
  impact.broken = std::max(0.0, 1 - surviving / size);
  return impact;
}

Timestamp first_change(const Table& before, const Table& after) {
  Timestamp first = kLatestTime;
  for (std::size_t i = 0; i < after.buckets.size(); ++i) {
    const Timestamp changed = after.buckets[i].changed;
    if (changed != before.buckets[i].changed) first = std::min(first, changed);
  }
  return first;
}

}  // namespace

std::vector<ServerIndex> match_servers(const Table& before, const Table& after) {
  std::map<IpAddress, ServerIndex> by_address;
  for (std::size_t i = 0; i < after.servers.size(); ++i) {
    by_address.emplace(after.servers[i].address, static_cast<ServerIndex>(i));
  }
  std::vector<ServerIndex> matched;
  matched.reserve(before.servers.size());
  for (const Server& server : before.servers) {
    const auto found = by_address.find(server.address);
    matched.push_back(found == by_address.end() ? kNobody : found->second);
  }
  return matched;
}

Impact impact_of(const Table& before, const Table& after, const Clock& clock, bool missed) {
  if (before.key != after.key || before.buckets.size() != after.buckets.size()) {
    return impact_of_rehash(before, after);
  }
  const std::vector<ServerIndex> matched = match_servers(before, after);
  const auto alive = [&](ServerIndex old) {
    return matched[old] == kNobody || after.servers[matched[old]].state != State::failed;
  };
  Impact impact;
  bool waiting_helps = true;
  Timestamp safe = clock.now;
  // A bucket that has a second slot lost the old server in some move before its last. The table
  // does not say when, and on a table that never rests the last move would always be too recent.
  const Timestamp first_missed = missed ? first_change(before, after) : Timestamp{};
  const auto drained_at = [&](const Bucket& fresh) {
    const bool moved_again = fresh.previous != kNobody;
    return (moved_again ? std::min(fresh.changed, first_missed) : fresh.changed) + clock.drain_time;
  };
  for (std::size_t i = 0; i < before.buckets.size(); ++i) {
    const Bucket& old = before.buckets[i];
    if (after.buckets[i].current != matched[old.current]) ++impact.moved;
    const bool first_lost = !reaches(after.buckets[i], matched[old.current]) &&
                            !(missed && clock.now >= drained_at(after.buckets[i]));
    const bool second_gone =
        old.previous != kNobody && !reaches(after.buckets[i], matched[old.previous]);
    const bool second_lost = second_gone && clock.in_use(old);
    if (second_gone && !second_lost) ++impact.overdue;
    if (!first_lost && !second_lost) continue;
    ++impact.broken;
    if (first_lost && alive(old.current)) {
      waiting_helps = missed;
      safe = std::max(safe, drained_at(after.buckets[i]));
    } else if (second_lost && alive(old.previous)) {
      safe = std::max(safe, clock.free_at(old));
    } else {
      ++impact.failed;
    }
  }
  if (waiting_helps && safe > clock.now) impact.safe_at = safe;
  impact.broken /= static_cast<double>(before.buckets.size());
  impact.failed /= static_cast<double>(before.buckets.size());
  return impact;
}

FlowImpact impact_on(const std::vector<Flow>& flows, std::optional<ServerIndex> holder,
                     const Table& before, const Table& after, const Clock& clock) {
  const std::vector<ServerIndex> matched = match_servers(before, after);
  FlowImpact impact;
  for (const Flow& flow : flows) {
    const Bucket& old = before.buckets[bucket_of(before, flow)];
    const Bucket& fresh = after.buckets[bucket_of(after, flow)];
    const auto lost = [&](ServerIndex server) { return !reaches(fresh, matched[server]); };
    if (fresh.current != matched[old.current]) ++impact.moved;
    const bool broken = holder ? reaches(old, *holder) && lost(*holder)
                               : lost(old.current) || (clock.in_use(old) && lost(old.previous));
    if (broken) ++impact.broken;
  }
  return impact;
}

}  // namespace edgeutils::bucketctl
