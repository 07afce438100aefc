// The forwarding table as a value. bucketctl-table(5) describes its stored form.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/address.h"
#include "common/base/error.h"
#include "common/document/value.h"
#include "common/time/timestamp.h"

namespace edgeutils::bucketctl {

using ServerIndex = std::uint16_t;
inline constexpr ServerIndex kNobody = 0xffff;

inline constexpr std::size_t kMaxServers = 4096;
inline constexpr std::size_t kMaxBuckets = std::size_t{1} << 20U;
inline constexpr double kMaxWeight = 1e6;
inline constexpr Duration kDefaultDrainTime = std::chrono::minutes(5);
// These two keep their sum within a Timestamp.
inline constexpr Duration kMaxDrainTime = std::chrono::hours(366 * 24);
inline constexpr Timestamp kLatestTime{std::chrono::seconds(9'000'000'000)};

enum class State : std::uint8_t { active, draining, failed };
std::string_view state_name(State state);

struct Server {
  std::string name;
  IpAddress address;
  double weight = 1;
  double trim = 1;  // The factor by which `balance` has corrected the weight. Edits keep it.
  State state = State::active;
  // The part of its weight that `health` has given back: 0 while it holds the server failed.
  // Nothing for a server that is well, or whose state a person set.
  std::optional<double> recovery{};
  std::string site{};  // Empty for the table's home site.
  document::Value unknown_fields{};

  [[nodiscard]] bool is_home() const { return site.empty(); }
  [[nodiscard]] bool can_serve() const { return state == State::active && weight > 0; }
  // Its claim on the buckets that are not lent to another site.
  [[nodiscard]] double effective_weight() const {
    return can_serve() && is_home() ? weight * trim * recovery.value_or(1) : 0;
  }
  bool operator==(const Server&) const = default;
};

struct Bucket {
  ServerIndex current = 0;
  ServerIndex previous = kNobody;
  Timestamp changed{};  // Whole milliseconds.

  bool operator==(const Bucket&) const = default;
};

// What `balance` saw of one server or site before a step, and what it then did.
struct Observation {
  std::int64_t buckets = 0;
  double load = 0;
  std::int64_t moved = 0;  // Negative when it gave buckets away.

  bool operator==(const Observation&) const = default;
};

struct Step {
  Timestamp time{};
  std::map<std::string, Observation> servers;

  bool operator==(const Step&) const = default;
};

// Why `balance` has stopped lending.
struct Halt {
  Timestamp time{};
  std::string cause;

  bool operator==(const Halt&) const = default;
};

// What `balance` remembers of lending buckets to other sites.
struct Lending {
  std::map<std::string, Timestamp> expires;  // By site: when its loan ends, unless it is renewed.
  std::vector<Step> steps;                   // Oldest first, with sites in the place of servers.
  std::optional<Halt> halt;

  bool operator==(const Lending&) const = default;
};

// The buckets that the servers of another site are current for.
struct Loan {
  std::string site;
  std::int64_t buckets = 0;
  Timestamp expires{};

  [[nodiscard]] bool expired(Timestamp now) const { return now >= expires; }
};

// Invariants: there is a bucket; its slots name different servers of the table; a current server
// is active and a previous one has not failed; names and addresses are unique; all addresses are
// of one family.
struct Table {
  std::string id;
  std::uint64_t generation = 1;
  Timestamp updated{};
  std::array<std::uint64_t, 2> key{};
  Duration drain_time = kDefaultDrainTime;
  std::vector<Server> servers;
  std::vector<Bucket> buckets;
  std::vector<Step> steps;  // Oldest first.
  std::string home;         // The site whose clients the table is for. Empty without sites.
  Lending lending;
  document::Value unknown_fields{};

  [[nodiscard]] std::optional<ServerIndex> find(std::string_view name) const;
  // Throws an Error that suggests a name.
  [[nodiscard]] ServerIndex index_of(std::string_view name) const;
  // How many buckets each server is current for.
  [[nodiscard]] std::vector<std::int64_t> counts() const;
  // How many it would be current for if buckets could be split. Servers of other sites keep what
  // they have while they can serve, or get their entry of `lent`.
  [[nodiscard]] std::vector<double> quotas() const { return quotas(counts()); }
  [[nodiscard]] std::vector<double> quotas(const std::vector<std::int64_t>& lent) const;
  // In the order of the sites' names.
  [[nodiscard]] std::vector<Loan> loans() const;
  [[nodiscard]] const std::string& site_of(const Server& server) const {
    return server.is_home() ? home : server.site;
  }

  bool operator==(const Table&) const = default;
};

// The moment of a change, and how long connections are given to end.
struct Clock {
  Timestamp now{};
  Duration drain_time = kDefaultDrainTime;

  [[nodiscard]] Timestamp free_at(const Bucket& bucket) const {
    return bucket.changed + drain_time;
  }
  // Whether the previous server may still hold connections that are owed their time.
  [[nodiscard]] bool in_use(const Bucket& bucket) const {
    return bucket.previous != kNobody && now < free_at(bucket);
  }
};

// Throws an Error at `where` unless `name` could be a site's.
void check_site_name(std::string_view name, const Location& where);
// Throws an Error at `where` unless `server` could join `others`.
void check_new_server(const std::vector<Server>& others, const Server& server,
                      const Location& where);

// "at 2025-01-01T00:05:00Z (in 4m12s)", rounded up to a second.
std::string describe_wait(Timestamp until, Timestamp now);

}  // namespace edgeutils::bucketctl
