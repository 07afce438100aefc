// Latency samples, and the sites that they show to be nearest to an origin or to another site.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/time/timestamp.h"

namespace edgeutils::bucketctl {

struct Probe {
  Timestamp time;
  double milliseconds;  // Infinite for a probe that got no answer.

  bool operator<(const Probe& other) const { return time < other.time; }
};

using SiteProbes = std::map<std::string, std::vector<Probe>, std::less<>>;  // Oldest first.
using OriginProbes = std::map<std::string, SiteProbes, std::less<>>;

// Lines of TIME SITE ORIGIN LATENCY.
OriginProbes read_probes(const std::vector<std::string>& paths);
// Warns of one or two samples that are more than `window` after all others, and leaves them out.
Timestamp newest_credible_time(const OriginProbes& probes, Duration window);

struct TierSettings {
  Duration window = std::chrono::hours(24);
  double margin = 0.1;          // By how much a challenger must beat the site in place.
  std::size_t min_samples = 3;  // A site with fewer ranks after all those with enough.
};

struct SiteScore {
  std::string site;
  double median = 0;
  std::size_t samples = 0;
};

struct Tiers {
  std::optional<SiteScore> primary;
  std::optional<SiteScore> secondary;
};

// The sites that got answers in the window that ends at `now`, nearest first.
std::vector<SiteScore> rank_sites(const SiteProbes& sites, Timestamp now,
                                  const TierSettings& settings);
// The same for the samples that have `home` at either end.
std::vector<std::string> nearest_sites(const OriginProbes& probes, const std::string& home);

// The choice at `now`, in which the sites of `held` keep their places on a near tie.
Tiers choose_tiers(const SiteProbes& sites, Timestamp now, const Tiers& held,
                   const TierSettings& settings);

// As if choose_tiers() had run on every hour since the first full window, so that a log that only
// grows gives steady answers with no state kept.
Tiers replay_tiers(const SiteProbes& sites, Timestamp now, const TierSettings& settings);

}  // namespace edgeutils::bucketctl
