#include "tools/fpscan/engine/activity.h"

#include <algorithm>
#include <map>

namespace edgeutils::fpscan {
namespace {

constexpr std::int64_t kSecondNs = 1'000'000'000;
constexpr std::int64_t kLongestPauseNs = 10 * kSecondNs;
constexpr std::int64_t kMostStepsOfARecord = 600;
constexpr double kStragglers = 0.05;  // Of the weight of a typical step.

// A flow record is spread evenly over the steps that it lasted.
std::map<std::int64_t, double> weight_by_step(const Rows& rows, std::int64_t step_ns) {
  std::map<std::int64_t, double> weights;
  auto at = weights.end();
  for (const Observation* row : rows) {
    const std::int64_t steps = row->span_ns / step_ns + 1;
    for (std::int64_t i = 0; i < std::min(steps, kMostStepsOfARecord); ++i) {
      const std::int64_t step = row->time_ns / step_ns + i;
      if (at == weights.end() || at->first != step) at = weights.try_emplace(step).first;
      at->second += row->weight / steps;
    }
  }
  return weights;
}

// The weight of the step that the median packet lies in.
double typical_weight(const std::map<std::int64_t, double>& by_step) {
  std::vector<double> weights;
  double half = 0;
  for (const auto& [step, weight] : by_step) {
    weights.push_back(weight);
    half += weight / 2;
  }
  std::ranges::sort(weights);
  return *std::ranges::find_if(weights, [&](double weight) { return (half -= weight) <= 0; });
}

}  // namespace

Activity::Activity(const Rows& rows) : step_ns_(kSecondNs) {
  auto weights = weight_by_step(rows, step_ns_);
  // With few rows to a second, an empty second is no sign of calm.
  if (weights.size() > rows.size() * kStragglers * 2) {
    step_ns_ = kLongestPauseNs;
    weights = weight_by_step(rows, step_ns_);
  }
  const double least = kStragglers * typical_weight(weights);
  for (const auto& [step, weight] : weights) {
    if (weight >= least) busy_steps_.push_back(step);
  }
}

bool Activity::any_busy(std::int64_t first_ns, std::int64_t last_ns) const {
  const auto next = std::ranges::lower_bound(busy_steps_, first_ns / step_ns_);
  return next != busy_steps_.end() && *next <= last_ns / step_ns_;
}

bool Activity::includes(const Observation& row) const {
  return any_busy(row.time_ns, row.time_ns + row.span_ns);
}

bool Activity::is_calm(const Observation& row) const {
  return !any_busy(row.time_ns - step_ns_, row.time_ns + row.span_ns + step_ns_);
}

double seconds_of(const Rows& rows) {
  if (rows.empty()) return 0;
  Rows sorted = rows;
  if (!std::ranges::is_sorted(sorted, {}, &Observation::time_ns)) {
    std::ranges::sort(sorted, {}, &Observation::time_ns);
  }
  double seconds = 0;
  std::int64_t reached = sorted[0]->time_ns;
  for (const Observation* row : sorted) {
    seconds += std::clamp<std::int64_t>(row->time_ns - reached, 0, kLongestPauseNs) / 1e9;
    reached = std::max(reached, row->time_ns);
    seconds += std::max<std::int64_t>(row->time_ns + row->span_ns - reached, 0) / 1e9;
    reached = std::max(reached, row->time_ns + row->span_ns);
  }
  return seconds;
}

double busiest_second(const Rows& rows) {
  double most = 0;
  for (const auto& [step, weight] : weight_by_step(rows, kSecondNs)) most = std::max(most, weight);
  return most;
}

}  // namespace edgeutils::fpscan
