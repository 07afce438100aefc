#include "tools/bucketctl/table/plan.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace edgeutils::bucketctl {
namespace {

constexpr double kQuotaSlack = 1e-5;  // So that 102.9999999 counts as whole.

std::int64_t whole_part(double quota) { return static_cast<std::int64_t>(quota + kQuotaSlack); }

// Rounds each quota down or up so that they sum to `total`. Those of higher `claim` go up first,
// and then those with the larger remainder.
std::vector<std::int64_t> round_quotas(const std::vector<double>& quotas,
                                       const std::vector<int>& claims, std::int64_t total) {
  std::vector<std::int64_t> rounded(quotas.size());
  std::transform(quotas.begin(), quotas.end(), rounded.begin(), whole_part);
  const auto rank = [&](std::size_t i) {
    const double remainder = quotas[i] - static_cast<double>(rounded[i]);
    return std::tuple(quotas[i] > 0, remainder > kQuotaSlack, claims[i], remainder);
  };
  std::vector<std::size_t> order(quotas.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return rank(a) > rank(b); });
  std::int64_t left = total - std::accumulate(rounded.begin(), rounded.end(), std::int64_t{0});
  for (std::size_t i = 0; left > 0 && i < order.size(); ++i, --left) ++rounded[order[i]];
  return rounded;
}

// How many buckets each server lacks; negative for one that has too many. Rounding up a server
// that already has the bucket saves a move, and rounding up one that can take a bucket back from
// the second slot lets a change be undone at once.
std::vector<std::int64_t> shortfalls(const Table& table, const std::vector<double>& quotas,
                                     const Clock& clock) {
  const std::vector<std::int64_t> counts = table.counts();
  std::vector<std::int64_t> reach = counts;
  for (const Bucket& bucket : table.buckets) {
    const bool leaving = counts[bucket.current] > whole_part(quotas[bucket.current]) + 1 ||
                         quotas[bucket.current] == 0;
    if (leaving && clock.in_use(bucket)) ++reach[bucket.previous];
  }
  std::vector<int> claims(quotas.size());
  for (std::size_t i = 0; i < quotas.size(); ++i) {
    claims[i] = static_cast<int>(counts[i] > whole_part(quotas[i])) +
                static_cast<int>(reach[i] > whole_part(quotas[i]));
  }
  auto lacking = round_quotas(quotas, claims, static_cast<std::int64_t>(table.buckets.size()));
  for (std::size_t i = 0; i < lacking.size(); ++i) lacking[i] -= counts[i];
  return lacking;
}

class Planner {
 public:
  Planner(const Table& table, const std::vector<double>& quotas, const Clock& clock)
      : table_(table),
        lacking_(shortfalls(table, quotas, clock)),
        holdings_(holdings_of(table, clock)),
        taken_(table.buckets.size()) {}

  std::vector<Move> plan() && {
    for (std::size_t server = 0; server < lacking_.size(); ++server) hand_back(server);
    for (std::size_t server = 0; server < lacking_.size(); ++server) hand_out(server);
    return std::move(moves_);
  }

 private:
  void hand_back(std::size_t server) {
    const Holdings& held = holdings_[server];
    const auto free = static_cast<std::int64_t>(held.free);
    for (std::size_t i = held.free; i < held.buckets.size() && -lacking_[server] > free; ++i) {
      const ServerIndex previous = table_.buckets[held.buckets[i]].previous;
      if (lacking_[previous] > 0) add(held.buckets[i], previous);
    }
  }

  void hand_out(std::size_t server) {
    for (const std::uint32_t bucket : holdings_[server].buckets) {
      if (lacking_[server] >= 0) return;
      if (taken_[bucket]) continue;
      while (lacking_[receiver_] <= 0) ++receiver_;
      add(bucket, receiver_);
    }
  }

  void add(std::uint32_t bucket, ServerIndex to) {
    moves_.push_back({bucket, to});
    taken_[bucket] = true;
    ++lacking_[table_.buckets[bucket].current];
    --lacking_[to];
  }

  const Table& table_;
  std::vector<std::int64_t> lacking_;  // Sums to zero.
  std::vector<Holdings> holdings_;
  std::vector<bool> taken_;
  std::vector<Move> moves_;
  ServerIndex receiver_ = 0;
};

}  // namespace

std::vector<Holdings> holdings_of(const Table& table, const Clock& clock) {
  std::vector<Holdings> result(table.servers.size());
  for (std::uint32_t i = 0; i < table.buckets.size(); ++i) {
    Holdings& held = result[table.buckets[i].current];
    held.buckets.push_back(i);
    if (!clock.in_use(table.buckets[i])) ++held.free;
  }
  const auto sooner = [&](std::uint32_t a, std::uint32_t b) {
    const Bucket& one = table.buckets[a];
    const Bucket& other = table.buckets[b];
    if (clock.in_use(one) != clock.in_use(other)) return clock.in_use(other);
    return one.changed != other.changed ? one.changed < other.changed : a < b;
  };
  for (Holdings& held : result) std::sort(held.buckets.begin(), held.buckets.end(), sooner);
  return result;
}

std::vector<Move> plan_moves(const Table& table, const std::vector<double>& quotas,
                             const Clock& clock) {
  return Planner(table, quotas, clock).plan();
}

bool overwrites(const Table& table, const Move& move, const Clock& clock) {
  const Bucket& bucket = table.buckets[move.bucket];
  return clock.in_use(bucket) && bucket.previous != move.to &&
         table.servers[bucket.current].state != State::failed;
}

void apply_move(Table& table, const Move& move, const Clock& clock) {
  Bucket& bucket = table.buckets[move.bucket];
  const bool failed = table.servers[bucket.current].state == State::failed;
  // In a failed server's bucket the previous server stays, and its time runs on.
  if (!failed || bucket.previous == kNobody || bucket.previous == move.to) {
    bucket.previous = failed ? kNobody : bucket.current;
    bucket.changed = std::max(bucket.changed, clock.now);
  }
  bucket.current = move.to;
}

std::vector<std::int64_t> apportion(const std::vector<double>& shares, std::int64_t total) {
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  std::vector<double> quotas(shares.size());
  if (sum <= 0) return std::vector<std::int64_t>(shares.size());
  for (std::size_t i = 0; i < shares.size(); ++i) {
    quotas[i] = shares[i] * static_cast<double>(total) / sum;
  }
  return round_quotas(quotas, std::vector<int>(shares.size()), total);
}

}  // namespace edgeutils::bucketctl
