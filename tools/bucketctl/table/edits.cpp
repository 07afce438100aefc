#include "tools/bucketctl/table/edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "common/base/text.h"
#include "tools/bucketctl/table/plan.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::size_t kBucketsPerServer = 100;
constexpr std::size_t kFewestDefaultBuckets = 1024;

bool takes_traffic(const Table& table) {
  return std::any_of(table.servers.begin(), table.servers.end(),
                     [](const Server& server) { return server.effective_weight() > 0; });
}

void refuse_empty(const Table& table) {
  if (takes_traffic(table)) return;
  throw Refusal({}, "this would leave no server to take traffic",
                "add or undrain another server first; an empty table is never produced");
}

void check_room(std::size_t servers, std::size_t buckets) {
  if (servers <= buckets) return;
  throw Error(
      {}, fmt::format("{} cannot share {}", plural(servers, "server"), plural(buckets, "bucket")),
      "make a table with more --buckets");
}

void reach_weights(Table& table, const Clock& clock, const Guards& guards) {
  refuse_empty(table);
  const std::vector<Move> moves = plan_moves(table, table.quotas(), clock);
  std::size_t overwritten = 0;
  Timestamp safe = clock.now;
  for (const Move& move : moves) {
    if (!overwrites(table, move, clock)) continue;
    ++overwritten;
    safe = std::max(safe, clock.free_at(table.buckets[move.bucket]));
  }
  if (overwritten > 0) {
    guards.refuse_unless_lifted(
        kDrainGuard, {},
        fmt::format("this would overwrite {} still in use; it will be safe {}",
                    plural(overwritten, "second slot"), describe_wait(safe, clock.now)),
        "wait, or use 'bucketctl fail' if the server is dead");
  }
  for (const Move& move : moves) apply_move(table, move, clock);
}

void forget_history(Table& table, Server& server) {
  server.trim = 1;
  for (Step& step : table.steps) step.servers.erase(server.name);
}

// Whoever sets a server's state takes it over from the health checks.
void set_state(Server& server, State state) {
  server.state = state;
  server.recovery.reset();
}

void mark_failed(Table& table, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    Server& server = table.servers[table.index_of(name)];
    set_state(server, State::failed);
    forget_history(table, server);
  }
  for (Bucket& bucket : table.buckets) {
    if (bucket.previous != kNobody && table.servers[bucket.previous].state == State::failed) {
      bucket.previous = kNobody;
    }
  }
}

// Makes those of the planned moves that break no connection, and says whether that was all. After
// a failure, rounding can ask a healthy server for a bucket whose second slot is in use.
bool move_where_safe(Table& table, const Clock& clock) {
  refuse_empty(table);
  bool all = true;
  for (const Move& move : plan_moves(table, table.quotas(), clock)) {
    if (overwrites(table, move, clock)) {
      all = false;
    } else {
      apply_move(table, move, clock);
    }
  }
  return all;
}

std::vector<std::string> call_up_reserves(Table& table) {
  std::vector<std::string> names;
  for (Server& server : table.servers) {
    if (server.state == State::failed || !server.is_home()) continue;
    server.state = State::active;
    if (server.weight == 0) server.weight = 1;
    names.push_back(server.name);
  }
  return names;
}

void guard_removal(const Table& table, ServerIndex index, const Clock& clock,
                   const Guards& guards) {
  std::size_t first = 0;
  std::size_t second = 0;
  Timestamp safe = clock.now;
  for (const Bucket& bucket : table.buckets) {
    if (bucket.current == index) ++first;
    if (bucket.previous != index || !clock.in_use(bucket)) continue;
    ++second;
    safe = std::max(safe, clock.free_at(bucket));
  }
  const std::string& name = table.servers[index].name;
  if (first > 0) {
    guards.refuse_unless_lifted(
        kDrainGuard, {},
        fmt::format("{} still serves {}; drained now, it will be safe to remove {}", name,
                    plural(first, "bucket"),
                    describe_wait(clock.now + clock.drain_time, clock.now)),
        fmt::format("run 'bucketctl drain {0}' first, or 'bucketctl fail {0}' if it is dead",
                    name));
  } else if (second > 0) {
    guards.refuse_unless_lifted(
        kDrainGuard, {},
        fmt::format("{} still holds {} in use; it will be safe to remove {}", name,
                    plural(second, "second slot"), describe_wait(safe, clock.now)),
        fmt::format("wait, or run 'bucketctl fail {}' if it is dead", name));
  }
}

void join_table(Table& table, Server server) {
  if (!server.is_home() && table.home.empty()) {
    throw Error({}, fmt::format("{} has a site, but the table has none", server.name),
                "name the site whose clients the table is for with --site");
  }
  if (server.site == table.home) server.site.clear();
  table.servers.push_back(std::move(server));
}

// Format 1 keeps a field of this name as one that it does not know, but format 2 needs the name.
void refuse_own_field(const document::Value& fields, std::string_view name) {
  if (fields.find(name) == nullptr) return;
  throw Error({}, fmt::format("the table has a field \"{}\" of its own, which sites need", name),
              "rename or delete that field first");
}

void erase_server(Table& table, ServerIndex index) {
  table.servers.erase(table.servers.begin() + index);
  for (Bucket& bucket : table.buckets) {
    if (bucket.current > index) --bucket.current;
    if (bucket.previous != kNobody && bucket.previous > index) --bucket.previous;
  }
}

}  // namespace

std::size_t default_bucket_count(std::size_t servers) {
  return std::bit_ceil(std::max(servers * kBucketsPerServer, kFewestDefaultBuckets));
}

Table make_table(const std::vector<Server>& servers, std::size_t buckets, const Clock& clock,
                 const std::string& home) {
  check_room(servers.size(), buckets);
  Table table;
  table.updated = clock.now;
  table.drain_time = clock.drain_time;
  if (!home.empty()) set_home(table, home);
  for (const Server& server : servers) join_table(table, server);
  refuse_empty(table);
  std::vector<double> weights;
  for (const Server& server : table.servers) weights.push_back(server.effective_weight());
  ServerIndex index = 0;
  for (const std::int64_t count : apportion(weights, static_cast<std::int64_t>(buckets))) {
    table.buckets.insert(table.buckets.end(), static_cast<std::size_t>(count),
                         {index++, kNobody, Timestamp{}});
  }
  return table;
}

void set_home(Table& table, const std::string& home) {
  if (table.home == home) return;
  check_site_name(home, "--site");
  if (!table.home.empty()) {
    throw Error("--site", fmt::format("this is the table of site {}", table.home),
                "a server of another site is written NAME=ADDR,site=S");
  }
  for (const char* name : {"home", "lending"}) refuse_own_field(table.unknown_fields, name);
  for (const Server& server : table.servers) refuse_own_field(server.unknown_fields, "site");
  table.home = home;
}

void add_servers(Table& table, const std::vector<Server>& servers, const Clock& clock,
                 const Guards& guards) {
  for (const Server& server : servers) {
    check_new_server(table.servers, server, {});
    join_table(table, server);
  }
  check_room(table.servers.size(), table.buckets.size());
  reach_weights(table, clock, guards);
}

void drain_servers(Table& table, const std::vector<std::string>& names, const Clock& clock,
                   const Guards& guards) {
  for (const std::string& name : names) {
    Server& server = table.servers[table.index_of(name)];
    set_state(server, server.state == State::active ? State::draining : server.state);
  }
  reach_weights(table, clock, guards);
}

void undrain_servers(Table& table, const std::vector<std::string>& names, const Clock& clock,
                     const Guards& guards) {
  for (const std::string& name : names) {
    set_state(table.servers[table.index_of(name)], State::active);
  }
  reach_weights(table, clock, guards);
}

void remove_servers(Table& table, const std::vector<std::string>& names, const Clock& clock,
                    const Guards& guards) {
  const Table before = table;
  mark_failed(table, names);
  move_where_safe(table, clock);
  for (const std::string& name : names) guard_removal(before, before.index_of(name), clock, guards);
  for (const std::string& name : names) {
    if (const auto index = table.find(name)) erase_server(table, *index);
  }
}

void set_weights(Table& table, const std::vector<Weighting>& weights, const Clock& clock,
                 const Guards& guards) {
  for (const Weighting& weighting : weights) {
    Server& server = table.servers[table.index_of(weighting.name)];
    server.weight = weighting.weight;
    forget_history(table, server);
  }
  reach_weights(table, clock, guards);
}

std::vector<std::string> fail_servers(Table& table, const std::vector<std::string>& names,
                                      const Clock& clock) {
  mark_failed(table, names);
  std::vector<std::string> reserves;
  if (!takes_traffic(table)) reserves = call_up_reserves(table);
  move_where_safe(table, clock);
  return reserves;
}

void restore_server(Table& table, const std::string& name, double share, const Clock& clock) {
  Server& server = table.servers[table.index_of(name)];
  server.state = State::active;
  server.recovery = share;
  const bool reached = move_where_safe(table, clock);
  if (!server.is_home() || (share == 1 && reached)) server.recovery.reset();
}

void settle(Table& table, const Clock& clock) {
  for (Bucket& bucket : table.buckets) {
    if (!clock.in_use(bucket)) bucket.previous = kNobody;
  }
}

bool commit(Table& table, const Table& before, const Clock& clock) {
  if (table == before) return false;
  table.generation = before.generation + 1;
  table.updated = clock.now;
  return true;
}

}  // namespace edgeutils::bucketctl
