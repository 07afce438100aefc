#include "tools/bucketctl/conductor/balance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tools/bucketctl/conductor/symptoms.h"
#include "tools/bucketctl/table/plan.h"

namespace edgeutils::bucketctl {
namespace {

// A step closes half of the gap, so that late or noisy readings do not cause an overshoot.
constexpr double kGain = 0.5;
constexpr double kTrimPrecision = 1e12;

// Each vector has one entry for each member of the fleet.
struct Quotas {
  std::vector<std::int64_t> give;
  std::vector<std::int64_t> take;
  std::vector<std::int64_t> room;  // What a server can take and stay inside the dead band.
};

// The buckets that would bring a server to the mean. For an idle one this errs low: its present
// load says little about what a bucket will cost it.
double gap_of(const Fleet& fleet, const Member& member) {
  const auto buckets = static_cast<double>(std::max<std::int64_t>(member.buckets, 1));
  return buckets * std::abs(member.load - fleet.mean()) / std::max(member.load, fleet.mean());
}

// Servers inside the dead band ask for nothing, but serve as the other side for those outside it.
Quotas size_step(const Fleet& fleet, const BalanceSettings& settings) {
  const std::size_t size = fleet.members().size();
  std::vector<double> excess(size);
  std::vector<double> lack(size);
  Quotas quotas{.give = {}, .take = {}, .room = std::vector<std::int64_t>(size)};
  double urgent_excess = 0;
  double urgent_lack = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const Member& member = fleet.members()[i];
    const double deviation = fleet.deviation(member);
    const double gap = gap_of(fleet, member);
    (deviation > 0 ? excess : lack)[i] = gap;
    if (std::abs(deviation) > settings.dead_band)
      (deviation > 0 ? urgent_excess : urgent_lack) += gap;
    if (deviation < 0) {
      quotas.room[i] = std::llround(gap + settings.dead_band * static_cast<double>(member.buckets));
    }
  }
  const double possible = std::min(std::accumulate(excess.begin(), excess.end(), 0.0),
                                   std::accumulate(lack.begin(), lack.end(), 0.0));
  const double wanted = std::ceil(kGain * std::max(urgent_excess, urgent_lack));
  const auto total =
      std::min(static_cast<std::int64_t>(std::min(wanted, possible + 0.25)), settings.max_move);
  quotas.give = apportion(excess, total);
  quotas.take = apportion(lack, total);
  return quotas;
}

class Mover {
 public:
  Mover(const Table& table, const Fleet& fleet, Quotas quotas, const Clock& clock)
      : fleet_(fleet),
        quotas_(std::move(quotas)),
        holdings_(holdings_of(table, clock)),
        moved_(fleet.members().size()) {
    for (std::size_t i = 0; i < moved_.size(); ++i) {
      if (quotas_.give[i] > 0 && is_suspect(fleet, fleet.members()[i])) give_to_one(i);
    }
    std::size_t receiver = 0;
    for (std::size_t i = 0; i < moved_.size(); ++i) {
      while (quotas_.give[i] > 0 && receiver < moved_.size()) {
        give(i, receiver, std::min(quotas_.give[i], quotas_.take[receiver]));
        if (quotas_.take[receiver] <= 0) ++receiver;
      }
    }
  }

  [[nodiscard]] const std::vector<Move>& moves() const { return moves_; }
  [[nodiscard]] std::int64_t moved(std::size_t member) const { return moved_[member]; }
  [[nodiscard]] bool held_back() const { return held_back_; }

 private:
  // If the traffic is poison, it reaches one server before the next step's readings tell.
  void give_to_one(std::size_t donor) {
    if (!canary_) {
      const auto roomiest = std::max_element(quotas_.room.begin(), quotas_.room.end());
      canary_ = static_cast<std::size_t>(roomiest - quotas_.room.begin());
    }
    give(donor, *canary_, std::min(quotas_.give[donor], quotas_.room[*canary_] - moved_[*canary_]));
    quotas_.give[donor] = 0;
  }

  void give(std::size_t donor, std::size_t receiver, std::int64_t count) {
    const Holdings& held = holdings_[fleet_.members()[donor].index];
    for (; count > 0; --count) {
      const auto next = static_cast<std::size_t>(-moved_[donor]);
      // A server left with no bucket would give no reading to win any back with.
      if (next >= held.free || next + 1 >= held.buckets.size()) {
        held_back_ = held_back_ || next >= held.free;
        quotas_.give[donor] = 0;
        return;
      }
      moves_.push_back({held.buckets[next], fleet_.members()[receiver].index});
      --moved_[donor];
      --quotas_.give[donor];
      ++moved_[receiver];
      --quotas_.take[receiver];
    }
  }

  const Fleet& fleet_;
  Quotas quotas_;
  std::vector<Holdings> holdings_;
  std::vector<std::int64_t> moved_;
  std::vector<Move> moves_;
  std::optional<std::size_t> canary_;
  bool held_back_ = false;
};

// False if a symptom was found and its guard is lifted.
bool check_health(const Fleet& fleet, const BalanceSettings& settings, const Guards& guards) {
  const auto unfollowed = find_unfollowed_load(fleet, settings.dead_band);
  if (unfollowed)
    guards.refuse_unless_lifted(kFollowGuard, {}, unfollowed->cause, unfollowed->hint);
  const auto shedding = find_mass_shedding(fleet, settings.dead_band, settings.max_shedding);
  if (shedding) guards.refuse_unless_lifted(kSheddingGuard, {}, shedding->cause, shedding->hint);
  return !unfollowed;
}

// Makes the present shares the ones that later edits aim for.
void record_trims(Table& table) {
  const std::vector<std::int64_t> counts = table.counts();
  double weights = 0;
  for (const Server& server : table.servers) weights += server.pull() > 0 ? server.weight : 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    Server& server = table.servers[i];
    if (server.pull() <= 0 || counts[i] == 0) continue;
    const double share = static_cast<double>(counts[i]) / static_cast<double>(table.buckets.size());
    const double trim = share * weights / server.weight;
    server.trim = std::max(std::round(trim * kTrimPrecision), 1.0) / kTrimPrecision;
  }
}

}  // namespace

BalanceResult balance(Table& table, const Loads& loads, const BalanceSettings& settings,
                      const Clock& clock, const Guards& guards) {
  const Fleet fleet(table, loads);
  BalanceResult result;
  if (fleet.members().size() < 2) return result;
  const auto in_band = [&](const Member& member) {
    return std::abs(fleet.deviation(member)) <= settings.dead_band;
  };
  if (std::all_of(fleet.members().begin(), fleet.members().end(), in_band)) {
    // A server that has gone silent may be the sick one, so its history is still evidence.
    const auto pulls = [](const Server& server) { return server.pull() > 0; };
    const auto active = std::count_if(table.servers.begin(), table.servers.end(), pulls);
    if (static_cast<std::size_t>(active) == fleet.members().size()) table.steps.clear();
    return result;
  }
  const bool trusted = check_health(fleet, settings, guards);
  const Mover mover(table, fleet, size_step(fleet, settings), clock);
  result.moved = static_cast<std::int64_t>(mover.moves().size());
  result.held_back = mover.held_back();
  if (!trusted) table.steps.clear();
  if (result.moved == 0) return result;

  Step step{clock.now, {}};
  for (std::size_t i = 0; i < fleet.members().size(); ++i) {
    const Member& member = fleet.members()[i];
    step.servers[fleet.name(member)] = {member.buckets, member.load, mover.moved(i)};
  }
  table.steps.push_back(std::move(step));
  if (table.steps.size() > kRememberedSteps) table.steps.erase(table.steps.begin());
  for (const Move& move : mover.moves()) apply_move(table, move, clock);
  record_trims(table);
  return result;
}

}  // namespace edgeutils::bucketctl
