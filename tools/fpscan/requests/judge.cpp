#include "tools/fpscan/requests/judge.h"

#include <algorithm>

namespace edgeutils::fpscan::requests {
namespace {

constexpr std::size_t kFewestToCompare = 100;
constexpr double kSurgeFactor = 5;
constexpr double kSurgeShare = 0.3;
constexpr double kSurgeRate = 5;
constexpr double kSteadyShare = 0.15;
constexpr double kHeavyRate = 50;
constexpr double kFastestCrawl = 100;
constexpr double kFastestPoll = 2;

}  // namespace

Judge::Judge(const Scene& scene, double min_rate)
    : scene_(&scene), min_rate_(min_rate), step_of_(scene.size()) {
  Duration first = Duration::max();
  Duration last = Duration::min();
  scene.traffic().for_each([&](std::size_t i) {
    first = std::min(first, scene[i].time);
    last = std::max(last, scene[i].time);
  });
  const Duration step =
      std::chrono::seconds(last > first && last - first > std::chrono::minutes(2) ? 10 : 1);
  step_seconds_ = to_seconds(step);
  scene.traffic().for_each([&](std::size_t i) { steps_.push_back(scene[i].time / step); });
  std::sort(steps_.begin(), steps_.end());
  steps_.erase(std::unique(steps_.begin(), steps_.end()), steps_.end());
  scene.traffic().for_each([&](std::size_t i) {
    step_of_[i] = static_cast<std::uint32_t>(
        std::lower_bound(steps_.begin(), steps_.end(), scene[i].time / step) - steps_.begin());
  });
}

Judge::Activity Judge::activity_of(const Bitset& set) const {
  std::vector<ValueCount> counts(steps_.size());
  set.for_each([&](std::size_t i) { counts[step_of_[i]].weight += (*scene_)[i].weight; });
  std::vector<ValueCount> sorted = counts;
  std::sort(sorted.begin(), sorted.end(), [](auto& a, auto& b) { return a.weight > b.weight; });
  const double usual = typical(sorted).weight;
  // The steps beside a busy one may hold a flood's first or last few requests.
  std::vector<bool> busy(steps_.size());
  for (std::size_t at = 0; at < steps_.size(); ++at) {
    if (counts[at].weight < usual / 20) continue;
    busy[at] = true;
    if (at > 0 && steps_[at - 1] + 1 == steps_[at]) busy[at - 1] = true;
    if (at + 1 < steps_.size() && steps_[at + 1] - 1 == steps_[at]) busy[at + 1] = true;
  }
  return {usual / step_seconds_,
          scene_->traffic().filtered([&](std::size_t i) { return !busy[step_of_[i]]; })};
}

// By odds, which are the ratio of rates if other traffic is constant, and do not change when all
// traffic rises together.
bool Judge::stands_out(const Bitset& group, const Bitset& now, const Bitset& before) const {
  const double share_now = scene_->share(group, now);
  const double share_before = scene_->share(group, before);
  return share_before < 0.8 &&
         share_now * (1 - share_before) >= kSurgeFactor * share_before * (1 - share_now);
}

double Judge::top_share(Facet facet, const Bitset& set) const {
  const std::vector<ValueCount> counts = scene_->histogram(facet, set);
  return counts.empty() ? 1 : counts[0].weight / scene_->weight(set);
}

std::optional<Ground> Judge::steady_ground(const Bitset& suspects, const Bitset& open,
                                           double per_second) const {
  const Scene& scene = *scene_;
  if (scene.share(suspects, open) < kSteadyShare) return std::nullopt;
  // A monitor, or the site's own back end, perhaps as a pair.
  const std::vector<ValueCount> clients = scene.histogram(Facet::client, suspects);
  const double busiest_two =
      (clients.empty() ? 0 : clients[0].weight) + (clients.size() < 2 ? 0 : clients[1].weight);
  if (per_second < kHeavyRate && busiest_two >= 0.9 * scene.weight(suspects)) return std::nullopt;
  const Bitset others = open - suspects;
  if (others.count() >= kFewestToCompare && scene.share(scene.browsing(), others) >= 0.15) {
    return Ground::alien;
  }
  const ValueCount client = typical(clients);
  // All kinds of requests from each address: those are proxies, and a limit would hit everyone.
  const bool proxied =
      top_share(Facet::user_agent, suspects) < 0.5 && top_share(Facet::path, suspects) < 0.5;
  if (per_second >= kHeavyRate && client.samples >= 20 && !proxied) return Ground::heavy;
  return std::nullopt;
}

bool Judge::excuses(const Bitset& suspects, double per_second) const {
  const Scene& scene = *scene_;
  const std::size_t clients = scene.histogram(Facet::client, suspects).size();
  const double top_agent = top_share(Facet::user_agent, suspects);
  const double top_path = top_share(Facet::path, suspects);

  const Bitset referred =
      suspects.filtered([&](std::size_t i) { return !scene[i][Facet::referrer].empty(); });
  const bool crowd =
      3 * clients >= suspects.count() && top_agent < 0.6 &&
      scene.share(referred, suspects) >= 0.3 &&
      scene.text(Facet::method, typical(scene.histogram(Facet::method, suspects)).value) != "POST";
  if (crowd) return true;

  const bool explores = 5 * scene.histogram(Facet::path, suspects).size() >= 4 * suspects.count();
  if (scene.share(scene.crawling(), suspects) < 0.5) {
    return explores && clients <= 2 && per_second <= kSurgeRate;
  }
  // One crawler keeps to its owner's networks.
  const bool plausible = top_agent < 0.8 || scene.histogram(Facet::network, suspects).size() <= 32;
  const double fastest = explores          ? 5 * kFastestCrawl
                         : top_path <= 0.5 ? kFastestCrawl
                                           : kFastestPoll;
  return plausible && per_second <= fastest;
}

std::optional<Charge> Judge::examine(const Bitset& group, const Bitset& open, bool broad) const {
  const Scene& scene = *scene_;
  Bitset suspects = (group & open) - scene.browsing();
  if (scene.weight(suspects) < kFewestRequests) return std::nullopt;
  const auto [per_second, quiet] = activity_of(suspects);
  if (per_second < min_rate_) return std::nullopt;
  suspects -= quiet;
  const Bitset during = open - quiet;
  if (scene.weight(suspects) < kFewestRequests ||
      scene.share(scene.browsing(), group & during) >= 0.4) {
    return std::nullopt;
  }

  std::optional<Ground> ground;
  const Bitset calm = quiet & open;
  const bool bursts = per_second >= kSurgeRate && scene.share(suspects, during) >= kSurgeShare;
  if (scene.baseline().count() >= kFewestToCompare) {
    const bool large = bursts || scene.share(suspects, open) >= kSteadyShare;
    if (large && stands_out(group, during, scene.baseline())) ground = Ground::surge;
  } else if (bursts && calm.count() >= kFewestToCompare && stands_out(group, during, calm)) {
    ground = Ground::surge;
  } else if (!broad) {
    ground = steady_ground(suspects, open, per_second);
  }
  if (!ground || excuses(suspects, per_second)) return std::nullopt;
  // Another flood may rage while this one is quiet; it does no harm to spare it here.
  return Charge{*ground, std::move(suspects), scene.baseline() | calm | (scene.browsing() & open),
                per_second};
}

}  // namespace edgeutils::fpscan::requests
