// What replacing one table by another does to traffic and to connections. Servers are the same if
// their addresses are, since that is where packets go.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tools/bucketctl/table/flow.h"
#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

struct Impact {
  std::size_t moved = 0;  // Buckets of the old table whose current server changes.
  // Buckets in which a server that may hold connections can no longer be reached. As a share this
  // is an upper bound for connections younger than the drain time.
  double broken = 0;
  double failed = 0;        // The part of `broken` where only servers marked as failed are cut off.
  std::size_t overdue = 0;  // Buckets that lose a previous server whose time is up.
  std::optional<Timestamp> safe_at;  // When the rest of `broken` ends, if waiting ends it.
  bool rehashed = false;             // The key or the size differs, so flows change buckets.
};

struct FlowImpact {
  std::size_t moved = 0;
  std::size_t broken = 0;
};

// With `missed`, the generations between the two were in force on the other servers, so a server
// that lost its bucket in one of them has had its drain time from then.
Impact impact_of(const Table& before, const Table& after, const Clock& clock, bool missed = false);

// `holder` is the server of `before` on which all the flows live. Without it a flow is taken to
// live on its bucket's current server, or on a previous one that is still in use.
FlowImpact impact_on(const std::vector<Flow>& flows, std::optional<ServerIndex> holder,
                     const Table& before, const Table& after, const Clock& clock);

// For each server of `before`, its index in `after`, or kNobody.
std::vector<ServerIndex> match_servers(const Table& before, const Table& after);

}  // namespace edgeutils::bucketctl
