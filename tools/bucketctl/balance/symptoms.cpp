#include "tools/bucketctl/balance/symptoms.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace edgeutils::bucketctl {
namespace {

constexpr double kShedSome = 0.95;
constexpr double kGainedMuch = 1.5;
constexpr double kNoResponseToGain = 0.1;  // An idle server's load is mostly not traffic.
constexpr double kClearResponse = 0.5;

constexpr double kLeap = 1.25;  // Load over what the new buckets explain.
constexpr double kLeapAboveMedian = 1.15;
constexpr double kFarAboveMean = 0.3;
constexpr double kSuspectAboveMedian = 1.25;

std::string describe_trend(const Fleet& fleet, const Member& member, const Trend& trend) {
  return fmt::format(
      "load does not follow the buckets: in {} {} went from {} to {} buckets, and its load from "
      "{:.4g} to {:.4g} (the mean is {:.4g})",
      plural(trend.steps_ago, "step"), fleet.name(member), trend.then->buckets, member.buckets,
      trend.then->load, member.load, fleet.mean());
}

std::optional<Symptom> find_leap(const Fleet& fleet, const Member& member) {
  if (member.load <= fleet.median() * kLeapAboveMedian) return std::nullopt;
  for (const Trend& trend : fleet.trends(member)) {
    if (trend.steps_ago > kLeapSteps || trend.buckets <= 1 || trend.load <= kLeap * trend.buckets) {
      continue;
    }
    return Symptom{describe_trend(fleet, member, trend),
                   fmt::format("the traffic that {} took may be poison, and moving it again would "
                               "spread it: find and block those requests first",
                               fleet.name(member))};
  }
  return std::nullopt;
}

std::optional<Symptom> find_no_response(const Fleet& fleet, const Member& member, double band) {
  const double deviation = fleet.deviation(member);
  for (const Trend& trend : fleet.trends(member)) {
    if (deviation > band && trend.buckets <= kShedMuch && trend.response() < kNoResponse) {
      return Symptom{describe_trend(fleet, member, trend),
                     fmt::format("look on {} for hung requests or work that is not traffic, and "
                                 "check that the readings are fresh",
                                 fleet.name(member))};
    }
    if (deviation < -band && trend.buckets >= kGainedMuch && trend.response() < kNoResponseToGain) {
      return Symptom{describe_trend(fleet, member, trend),
                     fmt::format("{} may look idle because it is failing its requests; if so, run "
                                 "'bucketctl fail {}'",
                                 fleet.name(member), fleet.name(member))};
    }
  }
  return std::nullopt;
}

bool sheds_in_vain(const Fleet& fleet, const Member& member) {
  const std::vector<Trend> trends = fleet.trends(member);
  return !trends.empty() && trends.back().buckets <= kShedSome &&
         trends.back().response() < kNoResponse;
}

}  // namespace

std::optional<Symptom> find_unfollowed_load(const Fleet& fleet, double dead_band) {
  for (const Member& member : fleet.members()) {
    if (auto symptom = find_leap(fleet, member)) return symptom;
  }
  for (const Member& member : fleet.members()) {
    if (auto symptom = find_no_response(fleet, member, dead_band)) return symptom;
  }
  return std::nullopt;
}

std::optional<Symptom> find_mass_shedding(const Fleet& fleet, double dead_band, double limit) {
  const auto& members = fleet.members();
  const auto shedding = std::count_if(members.begin(), members.end(), [&](const Member& member) {
    const double deviation = fleet.deviation(member);
    return deviation > kFarAboveMean || (deviation > dead_band && sheds_in_vain(fleet, member));
  });
  if (static_cast<double>(shedding) <= limit * static_cast<double>(members.size())) {
    return std::nullopt;
  }
  return Symptom{
      fmt::format("too much of the fleet is shedding: {} of {} servers, and --max-shedding is {}",
                  shedding, members.size(), format_share(limit)),
      "the rest cannot absorb their load: add capacity or find the cause; if the servers simply "
      "differ this much, say so with 'bucketctl weight'"};
}

bool is_suspect(const Fleet& fleet, const Member& member) {
  if (member.load <= fleet.median() * kSuspectAboveMedian) return false;
  const std::vector<Trend> trends = fleet.trends(member);
  return std::none_of(trends.begin(), trends.end(), [](const Trend& trend) {
    return trend.buckets <= kShedSome && trend.response() >= kClearResponse;
  });
}

}  // namespace edgeutils::bucketctl
