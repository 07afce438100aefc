#include "tools/regexcost/measure/growth_estimator.h"

#include <algorithm>

namespace edgeutils::regexcost {
namespace {

constexpr std::size_t kMostPoints = 11;  // Enough for degree 9.
constexpr std::size_t kLongestSubject = 1U << 20U;

Point point_of(std::size_t pumps, const Run& run) {
  return {static_cast<double>(pumps), static_cast<double>(run.steps)};
}

}  // namespace

Run GrowthEstimator::run(const Input& input, std::size_t pumps, std::uint64_t cap) {
  const std::uint64_t weight = counter_.step_weight();
  budget_.spend(input.length(pumps) + 20);
  const Run result = counter_.run(input.text(pumps), std::min(cap, budget_.left() / weight));
  // A run that met the memory limit has cost far more than its steps.
  budget_.spend((result.stopped ? std::max(result.steps, cap) : result.steps) * weight);
  stopped_ = result.stopped;
  return result;
}

std::optional<Curve> GrowthEstimator::fit(const Input& input, std::size_t first, std::size_t stride,
                                          std::uint64_t cap) {
  std::vector<Point> points;
  for (std::size_t pumps = first; points.size() < kMostPoints; pumps += stride) {
    const Run result = run(input, pumps, cap);
    if (result.stopped) break;
    points.push_back(point_of(pumps, result));
    if (std::optional<Curve> curve = fit_exactly(points)) return curve;
    // A polynomial of higher degree would have risen faster with every point.
    const std::size_t n = points.size();
    if (n >= 3 && points[n - 1].steps + points[n - 3].steps < 2 * points[n - 2].steps) break;
  }
  return std::nullopt;
}

Curve GrowthEstimator::estimate(const Input& input) {
  if (std::optional<Curve> curve = fit(input, kFewPumps, 1, kEstimateCap)) return *curve;
  if (stopped_) return {kExponential, {}, false};
  // The cost may swing with a period of 2, 3, 4 or 6 pumps, so measure at multiples of 12.
  std::vector<Point> points;
  for (const std::size_t pumps : {12U, 24U, 48U}) {
    const Run result = run(input, pumps, kEstimateCap);
    if (result.stopped) return {kExponential, {}, false};
    points.push_back(point_of(pumps, result));
  }
  return fit_roughly(points);
}

std::vector<Point> GrowthEstimator::run_ever_longer(const Input& input, std::size_t last,
                                                    std::uint64_t cap) {
  std::vector<Point> points;
  for (std::size_t pumps = 1; pumps <= last;) {
    const Run result = run(input, pumps, cap);
    if (result.stopped) break;
    points.push_back(point_of(pumps, result));
    const bool steep =
        points.size() < 4 || result.steps > cap / 16 || fit_roughly(points).degree > 3;
    if (steep && result.steps > cap / 4 && points.size() >= 3) break;
    pumps += steep ? 1 + pumps / 6 : pumps / 2;
  }
  return points;
}

// When restarts add a factor, the costliest attempt's share of all the steps shrinks as the input
// grows.
bool GrowthEstimator::restarts(const Input& input, std::size_t pumps) {
  const auto attempts = [&](std::size_t count) {
    const Run result = run(input, count, kConfirmCap);
    return static_cast<double>(result.steps) / static_cast<double>(result.worst_attempt + 1);
  };
  return attempts(pumps + 4) > 1.25 * attempts(pumps / 2);
}

std::optional<Curve> GrowthEstimator::confirm_exponential(const Input& input) {
  constexpr std::size_t kMostPumps = 100;
  constexpr double kEnoughSteps = 50'000;
  std::vector<Point> points;
  for (std::size_t pumps = 1; pumps < kMostPumps; pumps += 1 + pumps / 8) {
    const Run result = run(input, pumps, kConfirmCap);
    if (result.stopped) break;
    points.push_back(point_of(pumps, result));
    if (points.size() < 3 || points.back().steps < kEnoughSteps) continue;
    if (Curve curve = fit_roughly(points); curve.degree == kExponential) return curve;
    if (result.steps > kEstimateCap) break;
  }
  return std::nullopt;
}

std::optional<GrowthEstimator::Confirmed> GrowthEstimator::verify(const Input& input,
                                                                  const Curve& curve,
                                                                  std::size_t far,
                                                                  std::uint64_t cap) {
  const auto known = static_cast<std::size_t>(curve.points.back().pumps);
  std::size_t pumps = std::max(far + far / 2, 2 * known);
  while (pumps > known + 1 &&
         curve.steps_at(static_cast<double>(pumps)) > static_cast<double>(cap)) {
    pumps -= 1 + pumps / 8;
  }
  const Point found = point_of(pumps, run(input, pumps, cap));
  if (found.steps != curve.steps_at(found.pumps)) return std::nullopt;
  return Confirmed{curve, pumps >= far};
}

std::optional<GrowthEstimator::Confirmed> GrowthEstimator::confirm(const Input& input,
                                                                   const Curve& estimated,
                                                                   std::size_t far,
                                                                   std::uint64_t cap) {
  const std::size_t longest = input.pumps_within(kLongestSubject);
  far = std::min(far, longest / 4 + 1);
  if (estimated.exact) {
    if (std::optional<Confirmed> same = verify(input, estimated, far, cap)) return same;
  } else if (estimated.degree == kExponential) {  // It may only be a costly polynomial.
    if (const std::optional<Curve> curve = fit(input, kFewPumps, 1, kConfirmCap / 4)) {
      if (std::optional<Confirmed> same = verify(input, *curve, far, kConfirmCap)) return same;
    }
  }
  for (const std::size_t stride : {1U, 12U}) {
    if (estimated.degree == kExponential) break;
    if (std::optional<Curve> curve = fit(input, far, stride, kConfirmCap)) return {{*curve, true}};
    if (stopped_) break;
  }
  const std::vector<Point> points =
      run_ever_longer(input, std::max<std::size_t>(6 * far, 200), kConfirmCap);
  if (points.size() < 3) return std::nullopt;
  return Confirmed{fit_roughly(points),
                   points[points.size() - 3].pumps >= static_cast<double>(far)};
}

}  // namespace edgeutils::regexcost
