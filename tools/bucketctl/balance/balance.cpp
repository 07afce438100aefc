#include "tools/bucketctl/balance/balance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tools/bucketctl/balance/symptoms.h"
#include "tools/bucketctl/table/plan.h"

namespace edgeutils::bucketctl {
namespace {

constexpr double kTrimPrecision = 1e12;

// Each vector has one entry for each member of the fleet.
struct Transfers {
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
Transfers size_step(const Fleet& fleet, const BalanceSettings& settings) {
  const std::size_t size = fleet.members().size();
  std::vector<double> excess(size);
  std::vector<double> lack(size);
  Transfers transfers{.give = {}, .take = {}, .room = std::vector<std::int64_t>(size)};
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
      transfers.room[i] =
          std::llround(gap + settings.dead_band * static_cast<double>(member.buckets));
    }
  }
  const double possible = std::min(std::accumulate(excess.begin(), excess.end(), 0.0),
                                   std::accumulate(lack.begin(), lack.end(), 0.0));
  const double wanted = std::ceil(kGain * std::max(urgent_excess, urgent_lack));
  const auto total =
      std::min(static_cast<std::int64_t>(std::min(wanted, possible + 0.25)), settings.max_move);
  transfers.give = apportion(excess, total);
  transfers.take = apportion(lack, total);
  return transfers;
}

class MovePicker {
 public:
  MovePicker(const Table& table, const Fleet& fleet, Transfers transfers, const Clock& clock)
      : fleet_(fleet),
        transfers_(std::move(transfers)),
        holdings_(holdings_of(table, clock)),
        moved_(fleet.members().size()) {
    for (std::size_t i = 0; i < moved_.size(); ++i) {
      if (transfers_.give[i] > 0 && is_suspect(fleet, fleet.members()[i])) give_to_one(i);
    }
    std::size_t receiver = 0;
    for (std::size_t i = 0; i < moved_.size(); ++i) {
      while (transfers_.give[i] > 0 && receiver < moved_.size()) {
        give(i, receiver, std::min(transfers_.give[i], transfers_.take[receiver]));
        if (transfers_.take[receiver] <= 0) ++receiver;
      }
    }
  }

  [[nodiscard]] const std::vector<Move>& moves() const { return moves_; }
  [[nodiscard]] std::int64_t moved(std::size_t member) const { return moved_[member]; }
  [[nodiscard]] bool held_back() const { return held_back_; }

 private:
  // If the traffic is poison, it harms only one more server before the next readings show that.
  void give_to_one(std::size_t donor) {
    if (!canary_) {
      const auto roomiest = std::max_element(transfers_.room.begin(), transfers_.room.end());
      canary_ = static_cast<std::size_t>(roomiest - transfers_.room.begin());
    }
    give(donor, *canary_,
         std::min(transfers_.give[donor], transfers_.room[*canary_] - moved_[*canary_]));
    transfers_.give[donor] = 0;
  }

  void give(std::size_t donor, std::size_t receiver, std::int64_t count) {
    const Holdings& held = holdings_[fleet_.members()[donor].index];
    for (; count > 0; --count) {
      const auto next = static_cast<std::size_t>(-moved_[donor]);
      // A server keeps one bucket, since without traffic its load would say nothing.
      if (next >= held.free || next + 1 >= held.buckets.size()) {
        held_back_ = held_back_ || next >= held.free;
        transfers_.give[donor] = 0;
        return;
      }
      moves_.push_back({held.buckets[next], fleet_.members()[receiver].index});
      --moved_[donor];
      --transfers_.give[donor];
      ++moved_[receiver];
      --transfers_.take[receiver];
    }
  }

  const Fleet& fleet_;
  Transfers transfers_;
  std::vector<Holdings> holdings_;
  std::vector<std::int64_t> moved_;
  std::vector<Move> moves_;
  std::optional<std::size_t> canary_;
  bool held_back_ = false;
};

// False if a symptom was found and its guard is lifted.
bool check_symptoms(const Fleet& fleet, const BalanceSettings& settings, const Guards& guards) {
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
  double at_home = 0;
  const auto untrimmed = [](const Server& server) {
    return server.weight * server.recovery.value_or(1);
  };
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (table.servers[i].effective_weight() <= 0) continue;
    weights += untrimmed(table.servers[i]);
    at_home += static_cast<double>(counts[i]);
  }
  for (std::size_t i = 0; i < counts.size(); ++i) {
    Server& server = table.servers[i];
    if (server.effective_weight() <= 0 || counts[i] == 0) continue;
    const double trim = static_cast<double>(counts[i]) / at_home * weights / untrimmed(server);
    server.trim = std::max(std::round(trim * kTrimPrecision), 1.0) / kTrimPrecision;
  }
}

}  // namespace

void remember(std::vector<Step>& steps, Step step) {
  steps.push_back(std::move(step));
  if (steps.size() > kRememberedSteps) steps.erase(steps.begin());
}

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
    const auto has_weight = [](const Server& server) { return server.effective_weight() > 0; };
    const auto active = std::count_if(table.servers.begin(), table.servers.end(), has_weight);
    if (static_cast<std::size_t>(active) == fleet.members().size()) table.steps.clear();
    return result;
  }
  const bool trusted = check_symptoms(fleet, settings, guards);
  const MovePicker picker(table, fleet, size_step(fleet, settings), clock);
  result.moved = static_cast<std::int64_t>(picker.moves().size());
  result.held_back = picker.held_back();
  if (!trusted) table.steps.clear();
  if (result.moved == 0) return result;

  Step step{clock.now, {}};
  for (std::size_t i = 0; i < fleet.members().size(); ++i) {
    const Member& member = fleet.members()[i];
    step.servers[fleet.name(member)] = {member.buckets, member.load, picker.moved(i)};
  }
  remember(table.steps, std::move(step));
  for (const Move& move : picker.moves()) apply_move(table, move, clock);
  record_trims(table);
  return result;
}

}  // namespace edgeutils::bucketctl
