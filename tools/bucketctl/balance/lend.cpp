#include "tools/bucketctl/balance/lend.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.h"
#include "tools/bucketctl/balance/sites.h"
#include "tools/bucketctl/table/plan.h"

namespace edgeutils::bucketctl {
namespace {

// Only a site below this part of the maximum load takes buckets. The gap prevents oscillation.
constexpr double kRoomBelow = 0.9;
// A change of load by less than this part of the maximum proves nothing.
constexpr double kMargin = 0.1;
// Changes of a borrower's load, as multiples of what its new buckets explain.
constexpr double kLeapFactor = 1.5;
constexpr double kNoEffect = 0.1;

constexpr const char* kHaltHint =
    "the traffic may be poison, and another loan would spread it: find and block those requests, "
    "and check that the readings are fresh";

class Lender {
 public:
  Lender(Table& table, const Loads& loads, const LendSettings& settings, const Clock& clock)
      : table_(table),
        loads_(loads),
        settings_(settings),
        clock_(clock),
        sites_(table, loads),
        home_(sites_.home()),
        max_load_(settings.max_load.value_or(HUGE_VAL)) {}

  LendResult step(const BalanceSettings& balance_settings, const Guards& guards) && {
    budget_ = balance_settings.max_move;
    forget_old_trouble(guards);
    const bool halted_now = !table_.lending.halt && look_for_poison();
    const bool ended_any = end_expired_loans();
    if (!halted_now && !ended_any && !take_back()) {
      if (const auto& halt = table_.lending.halt; halt && is_full(home_)) {
        guards.refuse_unless_lifted(kFollowGuard, {}, halt->cause, kHaltHint);
      }
      result_.at_home = balance(table_, loads_, balance_settings, clock_, guards);
      budget_ -= result_.at_home.moved;
      if (is_full(home_)) lend();
    }
    renew_and_remember();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_full(const Site& site) const { return site.load > max_load_; }
  [[nodiscard]] double room_line() const { return kRoomBelow * max_load_; }

  // The buckets that would change the site's load by `difference`, within the step's budget.
  [[nodiscard]] double buckets_for(const Site& site, double difference) const {
    if (difference <= 0) return 0;
    return std::min(difference / sites_.load_per_bucket(site), static_cast<double>(budget_));
  }

  [[nodiscard]] bool gained_lately(const Site& site) const {
    return std::ranges::any_of(sites_.past(site), [](const PastSite& past) {
      return past.steps_ago <= kLeapSteps && past.then.moved > 0;
    });
  }

  [[nodiscard]] bool has_borrowed(const Site& site) const {
    const auto held = [](const PastSite& past) { return past.then.buckets + past.then.moved > 0; };
    return &site != &home_ && (site.buckets > 0 || std::ranges::any_of(sites_.past(site), held));
  }

  // It may have died of the traffic, so the steps in which it borrowed must not be forgotten.
  [[nodiscard]] bool borrower_is_silent() const {
    return std::ranges::any_of(sites_.all(), [&](const auto& entry) {
      return !entry.second.load && has_borrowed(entry.second);
    });
  }

  void forget_old_trouble(const Guards& guards) {
    Lending& lending = table_.lending;
    const auto is_old = [&](Timestamp time) { return clock_.now >= time + settings_.loan_time; };
    const bool calm = settings_.max_load && home_.load && !is_full(home_);
    const bool forced = guards.lifted(kFollowGuard);
    if (lending.halt && (forced || (calm && is_old(lending.halt->time)))) lending.halt.reset();
    const bool over = !lending.steps.empty() && is_old(lending.steps.back().time) &&
                      table_.loans().empty() && (calm || !borrower_is_silent());
    if (forced || over) lending.steps.clear();
  }

  // The step since which a borrower's load has leapt past the maximum.
  [[nodiscard]] std::optional<PastSite> find_leap(const Site& site) const {
    if (&site == &home_ || !is_full(site) || !home_.load) return std::nullopt;
    for (const PastSite& past : sites_.past(site)) {
      const auto gained = static_cast<double>(site.buckets - past.then.buckets);
      const double explained = kLeapFactor * gained * sites_.load_per_bucket(site);
      const double unexplained = *site.load - past.then.load - std::max(explained, 0.0);
      if (past.steps_ago <= kLeapSteps && past.then.moved > 0 &&
          unexplained > kMargin * max_load_) {
        return past;
      }
    }
    return std::nullopt;
  }

  // The step at which a loan began that has left no trace in the borrower's load. Only the buckets
  // that it has had for a few steps count, since readings may be late.
  [[nodiscard]] std::optional<PastSite> find_no_effect(const Site& site) const {
    if (&site == &home_ || !site.load || !home_.load) return std::nullopt;
    std::int64_t held = site.buckets;
    for (const PastSite& past : sites_.past(site)) {
      if (past.steps_ago < kLeapSteps) held = std::min(held, past.then.buckets);
      if (past.then.buckets > 0) continue;
      const double expected = static_cast<double>(held) * sites_.load_per_bucket(site);
      const bool flat = std::abs(*site.load - past.then.load) < kNoEffect * expected;
      const bool is_young = past.steps_ago <= 2 * kLeapSteps;
      return is_young && flat && expected > kMargin * max_load_ ? std::optional(past)
                                                                : std::nullopt;
    }
    return std::nullopt;
  }

  // The step since which the home site has lent much without relief.
  [[nodiscard]] std::optional<PastSite> find_no_relief() const {
    if (!is_full(home_)) return std::nullopt;
    for (const PastSite& past : sites_.past(home_)) {
      const Trend trend{
          .buckets = static_cast<double>(home_.buckets) / static_cast<double>(past.then.buckets),
          .load = *home_.load / past.then.load};
      if (trend.buckets <= kShedMuch && trend.response() < kNoResponse) return past;
    }
    return std::nullopt;
  }

  void halt(const Site& site, const PastSite& past) {
    const std::string cause = fmt::format(
        "lending is halted, since load does not follow the traffic: in {} site {} went from {} to "
        "{} buckets, and its load from {:.4g} to {:.4g}",
        plural(past.steps_ago, "step"), site.name, past.then.buckets, site.buckets, past.then.load,
        *site.load);
    table_.lending.halt = {clock_.now, cause};
    result_.warnings.push_back({cause, kHaltHint});
  }

  bool look_for_poison() {
    for (const auto& [name, site] : sites_.all()) {
      if (const auto leap = find_leap(site)) {
        halt(site, *leap);
        recall(site, site.buckets, "its load leapt");
      } else if (const auto start = find_no_effect(site)) {
        halt(site, *start);
        recall(site, site.buckets,
               "it seems not to serve them; does its own table list our servers?");
      }
    }
    if (const auto past = find_no_relief(); past && !table_.lending.halt) halt(home_, *past);
    return table_.lending.halt.has_value();
  }

  bool end_expired_loans() {
    bool any = false;
    for (const Loan& loan : table_.loans()) {
      if (!loan.expired(clock_.now)) continue;
      any = recall(sites_.all().at(loan.site), loan.buckets, "its loan was not renewed") > 0 || any;
    }
    return any;
  }

  // Relieves borrowers that are full, or else fills the home site from the farthest one first.
  bool take_back() {
    if (!settings_.max_load || !home_.load) return false;
    const std::int64_t budget = budget_;
    std::vector<Loan> loans = table_.loans();
    for (const Loan& loan : loans) {
      const Site& site = sites_.all().at(loan.site);
      if (!is_full(site)) continue;
      const double excess = std::ceil(buckets_for(site, *site.load - room_line()));
      budget_ -= recall(site, std::llround(excess), "it is full");
    }
    const double load = sites_.expected_load(home_);
    if (budget_ < budget || load >= room_line()) return budget_ < budget;
    budget_ = std::llround(std::ceil(buckets_for(home_, kGain * (max_load_ - load))));
    const std::int64_t room = budget_;
    std::ranges::stable_sort(loans, std::greater{}, [&](const Loan& loan) {
      return std::ranges::find(settings_.nearest, loan.site);
    });
    for (const Loan& loan : loans) {
      budget_ -= recall(sites_.all().at(loan.site), budget_, "there is room at home");
    }
    const bool moved = budget_ < room;
    budget_ = budget;
    return moved;
  }

  // Every other site may be lending to it at this moment, so each takes only a part of its room.
  [[nodiscard]] std::int64_t room_of(const Site& site) const {
    if (&site == &home_ || !site.load) return 0;
    const double part = std::min(kGain, 1 / static_cast<double>(sites_.all().size() - 1));
    return static_cast<std::int64_t>(
        buckets_for(site, part * (room_line() - sites_.expected_load(site))));
  }

  // Poison must show itself on one borrower before another is tried. Empty if none is in doubt.
  [[nodiscard]] std::string doubt_about_others(const Site& next) const {
    for (const auto& [name, site] : sites_.all()) {
      if (&site == &next || !has_borrowed(site)) continue;
      if (!site.load) return fmt::format("{} has borrowed from it and gone silent", name);
      if (is_full(site)) return fmt::format("{} has borrowed from it and is full", name);
      if (gained_lately(site))
        return fmt::format("{} has yet to show that it bears its loan", name);
    }
    return {};
  }

  // Gives the reason if it cannot.
  std::string try_to_lend() {
    const auto size = std::ssize(table_.buckets);
    const auto allowed = static_cast<std::int64_t>(settings_.max_lent * static_cast<double>(size)) -
                         (size - home_.buckets);
    if (allowed <= 0) return "it has lent all that --max-lent allows";
    const double excess = std::ceil(buckets_for(home_, kGain * (*home_.load - room_line())));
    for (const std::string& name : settings_.nearest) {
      const auto found = sites_.all().find(name);
      if (found == sites_.all().end() || room_of(found->second) == 0) continue;
      const Site& site = found->second;
      if (std::string doubt = doubt_about_others(site); !doubt.empty()) return doubt;
      const bool lent =
          lend_to(site, std::min<std::int64_t>({std::llround(excess), room_of(site), allowed})) > 0;
      return lent ? "" : "the second slots of its buckets are still in use";
    }
    return "no site that has latency samples has room";
  }

  void lend() {
    if (budget_ <= 0) return;
    const std::string obstacle = try_to_lend();
    if (obstacle.empty()) return;
    result_.warnings.push_back(
        {fmt::format("site {} is full, at {:.4g}, and lends nothing more: {}", home_.name,
                     *home_.load, obstacle),
         {}});
  }

  std::int64_t lend_to(const Site& site, std::int64_t count) {
    std::vector<double> rooms(table_.servers.size());
    for (const ServerIndex i : site.servers) {
      rooms[i] = table_.servers[i].weight * std::max(room_line() - *loads_[i], 0.0);
    }
    const std::int64_t moved = change_loans(apportion(rooms, count), +1);
    if (moved > 0) {
      result_.notes.push_back(fmt::format("lent {} to {}", buckets_text(moved), site.name));
    }
    return moved;
  }

  std::int64_t recall(const Site& site, std::int64_t count, std::string_view reason) {
    const std::vector<std::int64_t> counts = table_.counts();
    std::vector<double> held(counts.size());
    for (std::size_t i = 0; i < counts.size(); ++i) {
      if (table_.servers[i].site == site.name) held[i] = static_cast<double>(counts[i]);
    }
    const std::int64_t moved = change_loans(apportion(held, std::min(count, site.buckets)), -1);
    if (moved > 0) {
      result_.notes.push_back(
          fmt::format("took {} back from {}: {}", buckets_text(moved), site.name, reason));
    }
    return moved;
  }

  // Adds `sign` times `changes` to the buckets of other sites' servers, as far as that breaks no
  // connection. Gives the number of buckets that moved.
  std::int64_t change_loans(const std::vector<std::int64_t>& changes, int sign) {
    std::vector<std::int64_t> lent = table_.counts();
    for (std::size_t i = 0; i < lent.size(); ++i) lent[i] += sign * changes[i];
    std::int64_t moved = 0;
    for (Move move : plan_moves(table_, table_.quotas(lent), clock_)) {
      const Bucket& bucket = table_.buckets[move.bucket];
      const bool from_home = table_.servers[bucket.current].is_home();
      if (from_home == table_.servers[move.to].is_home()) continue;
      if (overwrites(table_, move, clock_)) {
        if (from_home || table_.servers[bucket.previous].effective_weight() <= 0) continue;
        move.to = bucket.previous;  // Handing a bucket back is always safe.
      }
      apply_move(table_, move, clock_);
      ++moved;
    }
    return moved;
  }

  static std::string buckets_text(std::int64_t count) {
    return plural(static_cast<std::uint64_t>(count), "bucket");
  }

  void renew_and_remember() {
    Lending& lending = table_.lending;
    const std::vector<Loan> loans = table_.loans();
    const bool measured = settings_.max_load && home_.load;
    lending.expires.clear();
    for (const Loan& loan : loans) {
      const Site& site = sites_.all().at(loan.site);
      const bool alive = !loan.expired(clock_.now) || loan.buckets > site.buckets;
      const bool renewed = measured && site.load && alive;
      lending.expires[loan.site] = renewed ? clock_.now + settings_.loan_time : loan.expires;
    }
    const bool nothing_lent = loans.empty() && home_.buckets == std::ssize(table_.buckets);
    if (!measured || nothing_lent || borrower_is_silent()) return;
    const Sites after(table_, loads_);
    Step step{clock_.now, {}};
    for (const auto& [name, site] : sites_.all()) {
      if (!site.load) continue;
      step.servers[name] = {site.buckets, *site.load, after.all().at(name).buckets - site.buckets};
    }
    remember(lending.steps, std::move(step));
  }

  Table& table_;
  const Loads& loads_;
  const LendSettings& settings_;
  const Clock& clock_;
  Sites sites_;  // As they were before the step.
  const Site& home_;
  double max_load_;
  std::int64_t budget_ = 0;  // How many more buckets may move in this step.
  LendResult result_;
};

}  // namespace

LendResult balance_sites(Table& table, const Loads& loads, const BalanceSettings& settings,
                         const LendSettings& lend, const Clock& clock, const Guards& guards) {
  if (table.home.empty()) return {balance(table, loads, settings, clock, guards), {}, {}};
  return Lender(table, loads, lend, clock).step(settings, guards);
}

}  // namespace edgeutils::bucketctl
