// Signs that moving more buckets would spread harm and not load.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/bucketctl/balance/fleet.h"

namespace edgeutils::bucketctl {

inline constexpr std::string_view kFollowGuard = "load-follows";
inline constexpr std::string_view kSheddingGuard = "shedding";

// Giving up a fifth of its buckets should lower a load by more than noise can hide. A load that
// fell by less than a quarter of that did not respond.
inline constexpr double kShedMuch = 0.8;
inline constexpr double kNoResponse = 0.25;
// A load may take this many steps to show what new buckets do to it.
inline constexpr std::size_t kLeapSteps = 3;

struct Symptom {
  std::string cause;
  std::string hint;
};

// A server whose load leapt after it took buckets, stayed high after it gave many away, or stayed
// low after it took many.
std::optional<Symptom> find_unfollowed_load(const Fleet& fleet, double dead_band);

// More than the share `limit` of the fleet is far above the mean, or sheds without relief.
std::optional<Symptom> find_mass_shedding(const Fleet& fleet, double dead_band, double limit);

// Whether a server is so busy that its traffic may be poison, and shedding has yet to relieve it.
bool is_suspect(const Fleet& fleet, const Member& member);

}  // namespace edgeutils::bucketctl
