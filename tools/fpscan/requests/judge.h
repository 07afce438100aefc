#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/fpscan/requests/scene.h"

// Whether a group of similar requests is a flood, and which requests are then known to be ordinary.
namespace edgeutils::fpscan::requests {

// From the strongest reason for suspicion to the weakest.
enum class Ground : std::uint8_t {
  surge,  // It is far more of the traffic than in the baseline, or at other times in the log.
  alien,  // It is always there, and large; the site's other clients browse, and it does not.
  heavy,  // There is nothing to compare it with, but each of its clients sends a lot.
};

struct Charge {
  Ground ground = Ground::surge;
  Bitset suspects;
  Bitset ordinary;
  double per_second = 0;
};

class Judge {
 public:
  static constexpr double kFewestRequests = 300;

  // A flood has at least `min_rate` requests a second.
  Judge(const Scene& scene, double min_rate);

  // `group` may include baseline samples. `open` is the traffic that no rule covers yet. A group
  // that is `broad`, such as a host, is much of any log, so only a surge counts against it.
  [[nodiscard]] std::optional<Charge> examine(const Bitset& group, const Bitset& open,
                                              bool broad) const;

 private:
  struct Activity {
    double per_second = 0;  // While it is active.
    Bitset quiet;           // Traffic from when it is not.
  };

  [[nodiscard]] Activity activity_of(const Bitset& set) const;
  [[nodiscard]] bool stands_out(const Bitset& group, const Bitset& now, const Bitset& before) const;
  [[nodiscard]] std::optional<Ground> steady_ground(const Bitset& suspects, const Bitset& open,
                                                    double per_second) const;
  // A popular page, or a crawler.
  [[nodiscard]] bool excuses(const Bitset& suspects, double per_second) const;
  [[nodiscard]] double top_share(Facet facet, const Bitset& set) const;

  const Scene* scene_;
  double min_rate_;
  double step_seconds_ = 1;
  std::vector<std::int64_t> steps_;     // The periods that have traffic, in order.
  std::vector<std::uint32_t> step_of_;  // By sample, an index into steps_.
};

}  // namespace edgeutils::fpscan::requests
