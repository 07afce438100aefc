#pragma once

#include <optional>

#include "tools/fpscan/engine/activity.h"
#include "tools/fpscan/engine/miner.h"

namespace edgeutils::fpscan {

// The scale of a front end's traffic.
struct Scale {
  double least_count = 0;       // Of a whole flood.
  double least_rate = 0;        // Of each vector, a second.
  double heavy_rate = 0;        // From which a few senders are evidence enough.
  double least_seconds = 0;     // The resolution of the clock.
  double count_per_sender = 0;  // From the heavy rate on, so many count as one more sender.
};

// Ordinary traffic from another time.
struct Baseline {
  Rows rows;
  bool is_victims = true;  // That of other hosts can clear traffic, but shows no surge.
};

struct Verdict {
  Activity activity;
  bool surged = false;  // It has grown since ordinary times, as well as being unlike users.
};

// Decides whether a cluster is more than ordinary traffic explains.
class Judge {
 public:
  Judge(const FrontEnd& front_end, const Scale& scale, const Rows& traffic,
        const Baseline& baseline);

  // Each row of the cluster stands for `weight`.
  [[nodiscard]] std::optional<Verdict> examine(const Cluster& cluster, double weight) const;

 private:
  [[nodiscard]] std::optional<double> share_allowed_by(const Rows& reference,
                                                       const Cluster& cluster, double usual) const;

  const FrontEnd& front_end_;
  Scale scale_;
  Rows traffic_;  // These two are drawn evenly.
  Rows baseline_;
  bool baseline_is_victims_;
  double traffic_weight_;
};

}  // namespace edgeutils::fpscan
