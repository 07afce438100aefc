#include "tools/fpscan/requests/detector.h"

#include <algorithm>
#include <map>

#include "tools/fpscan/requests/bulk.h"
#include "tools/fpscan/requests/describe.h"

namespace edgeutils::fpscan::requests {
namespace {

constexpr std::size_t kMaxFloods = 8;
constexpr std::size_t kGroupsPerFacet = 4;

struct Group {
  Bitset members;
  bool broad = false;
  double weight = 0;
};

bool is_broad(Facet facet, std::string_view value, double share) {
  const bool directory = facet == Facet::directory || facet == Facet::subdirectory;
  return facet == Facet::method || facet == Facet::host || facet == Facet::version ||
         (value.empty() && facet != Facet::user_agent) || (directory && share < 0.5);
}

// The specific before the broad, and then the heaviest first.
std::vector<Group> groups_in(const Scene& scene, const Bitset& open) {
  const Bitset suspects = open - scene.browsing();
  std::vector<Group> groups;
  const auto add = [&](Bitset members, bool broad) {
    const double weight = scene.weight(members & suspects);
    if (weight >= Judge::kFewestRequests) groups.push_back({std::move(members), broad, weight});
  };
  for (std::size_t index = 0; index < kFacetCount; ++index) {
    const auto facet = static_cast<Facet>(index);
    const std::vector<ValueCount> values = scene.histogram(facet, suspects);
    for (const ValueCount& count :
         std::span(values).first(std::min(values.size(), kGroupsPerFacet))) {
      add(scene.having(facet, std::span(&count, 1)),
          is_broad(facet, scene.text(facet, count.value), count.weight / scene.weight(open)));
    }
  }
  add(scene.novel(Facet::query), false);
  add(scene.novel(Facet::path), false);
  if (const auto busy = busy_clients(scene, suspects);
      !busy.empty() && typical(scene.histogram(Facet::client, suspects)).samples >= 20) {
    add(scene.having(Facet::client, busy), false);
  }
  for (const Facet facet : {Facet::user_agent, Facet::path}) {
    add(scene.having(facet, bulk_values(scene, facet, suspects, 0.4)), true);
  }
  std::stable_sort(groups.begin(), groups.end(), [](const Group& a, const Group& b) {
    return a.broad != b.broad ? b.broad : a.weight > b.weight;
  });
  return groups;
}

// For each client in `set`, the most that it sent of `set` in a minute.
std::vector<double> peaks_per_minute(const Scene& scene, const Bitset& set) {
  using Slot = std::pair<std::uint32_t, std::int64_t>;
  const auto slot_of = [&](std::size_t i) {
    return Slot(scene.value(Facet::client, i), scene[i].time / std::chrono::minutes(1));
  };
  std::map<Slot, double> sums;
  set.for_each([&](std::size_t i) { sums[slot_of(i)] += scene[i].weight; });
  std::map<std::uint32_t, double> by_client;
  set.for_each([&](std::size_t i) {
    double& peak = by_client[slot_of(i).first];
    peak = std::max(peak, std::min<double>(sums[slot_of(i)], scene[i].peak_per_minute));
  });
  std::vector<double> peaks;
  peaks.reserve(by_client.size());
  for (const auto& [client, peak] : by_client) peaks.push_back(peak);
  std::sort(peaks.begin(), peaks.end());
  return peaks;
}

std::optional<RateLimit> limit_for(const Scene& scene, const Charge& charge,
                                   const Bitset& members) {
  constexpr double kUnknownUserPeak = 40;
  const std::vector<double> users = peaks_per_minute(scene, members - charge.suspects);
  const std::vector<double> flooders = peaks_per_minute(scene, members & charge.suspects);
  RateLimit limit{.characteristic = "ip.src",
                  .count = round_limit(1.5 * (users.empty() ? kUnknownUserPeak : users.back())),
                  .reason = charge.ground == Ground::heavy
                                ? "the log has no ordinary traffic to tell it from"
                                : "its requests look just like users'",
                  .period_seconds = 60};
  if (flooders.empty() || flooders[flooders.size() / 2] <= static_cast<double>(limit.count)) {
    // With no surge either, nothing shows that this is more than a busy site.
    if (charge.ground != Ground::surge) return std::nullopt;
    limit.reason += "; most of its clients send no more than a user, so expect little relief";
  }
  return limit;
}

class Detector {
 public:
  Detector(std::span<const Sample> traffic, std::span<const Sample> baseline, double min_rate)
      : scene_(traffic, baseline), judge_(scene_, min_rate), open_(scene_.traffic()) {
    const auto [first, last] = std::minmax_element(
        traffic.begin(), traffic.end(), [](auto& a, auto& b) { return a.time < b.time; });
    start_ = first->time;
    seconds_ = std::max(1.0, to_seconds(last->time - start_));
  }

  Detection run() {
    Detection detection;
    while (detection.floods.size() < kMaxFloods) {
      std::optional<Flood> flood = next_flood();
      if (!flood) break;
      detection.floods.push_back(std::move(*flood));
    }
    detection.report = {.unit = "request",
                        .start_ns = start_.count(),
                        .seconds = seconds_,
                        .other_timeline = timeline_of(open_)};
    return detection;
  }

 private:
  // A block on any group is better than a limit on the first.
  std::optional<Flood> next_flood() {
    std::optional<Charge> inseparable;
    for (const Group& group : groups_in(scene_, open_)) {
      std::optional<Charge> charge = judge_.examine(group.members, open_, group.broad);
      if (!charge) continue;
      if (charge->ground != Ground::heavy) {
        const std::optional<Description> found = separating_fingerprint(scene_, *charge);
        if (found && judge_.examine(found->members, open_, false)) {
          return take(*found, *charge, std::nullopt);
        }
      }
      if (!inseparable && !group.broad) inseparable = std::move(charge);
    }
    if (!inseparable) return std::nullopt;
    const Description found = covering_fingerprint(scene_, *inseparable);
    std::optional<RateLimit> limit = limit_for(scene_, *inseparable, found.members);
    if (!limit) return std::nullopt;
    return take(found, *inseparable, std::move(limit));
  }

  Flood take(const Description& found, const Charge& charge, std::optional<RateLimit> limit) {
    const Bitset members = found.members & (limit ? charge.suspects : open_ - charge.ordinary);
    Flood flood{found.fingerprint, charge.ground, {}, {}};
    Finding& finding = flood.finding;
    finding.name = found.fingerprint.name();
    finding.expression = found.fingerprint.expression();
    finding.id = finding_id(finding.name, finding.expression);
    finding.limit = std::move(limit);
    finding.timeline = timeline_of(members);
    const std::vector<ValueCount> clients = scene_.histogram(Facet::client, members);
    const double count = scene_.weight(members);
    finding.evidence = {.count = count,
                        .seconds = count / charge.per_second,
                        .share = scene_.share(members, scene_.traffic()),
                        .sources = static_cast<double>(clients.size()),
                        .collateral = scene_.share(found.members, charge.ordinary),
                        .estimated = count > static_cast<double>(members.count()) + 0.5};
    for (const ValueCount& client :
         std::span(clients).first(std::min(clients.size(), kTopSources))) {
      if (client.samples < 3) continue;
      finding.top_sources.push_back(
          {std::string(scene_.text(Facet::client, client.value)), client.weight});
    }
    members.for_each([&](std::size_t i) { flood.suspects.push_back(i); });
    open_ -= members;
    return flood;
  }

  [[nodiscard]] std::vector<double> timeline_of(const Bitset& set) const {
    std::vector<double> timeline(kTimelineSteps);
    set.for_each([&](std::size_t i) {
      const auto step =
          static_cast<std::size_t>(to_seconds(scene_[i].time - start_) / seconds_ * kTimelineSteps);
      timeline[std::min(step, kTimelineSteps - 1)] += scene_[i].weight;
    });
    return timeline;
  }

  Scene scene_;
  Judge judge_;
  Bitset open_;
  Duration start_{};
  double seconds_ = 0;
};

}  // namespace

Detection detect_request_floods(std::span<const Sample> traffic, std::span<const Sample> baseline,
                                double min_rate) {
  if (traffic.empty()) {
    return {{}, {.unit = "request", .other_timeline = std::vector<double>(kTimelineSteps)}};
  }
  return Detector(traffic, baseline, min_rate).run();
}

}  // namespace edgeutils::fpscan::requests
