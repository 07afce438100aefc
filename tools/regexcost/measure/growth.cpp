#include "tools/regexcost/measure/growth.h"

#include <algorithm>
#include <cmath>

namespace edgeutils::regexcost {
namespace {

constexpr Degree kHighestNamed = 99;
// A polynomial this steep that has no exact fit cannot be told from an exponential.
constexpr double kExponentialSlope = 6.5;

// The first entry of each row of the table of finite differences.
std::vector<double> leading_differences(const std::vector<Point>& points) {
  std::vector<double> table;
  table.reserve(points.size());
  for (const Point& point : points) table.push_back(point.steps);
  for (std::size_t order = 1; order < table.size(); ++order) {
    for (std::size_t i = table.size() - 1; i >= order; --i) table[i] -= table[i - 1];
  }
  return table;
}

}  // namespace

std::string growth_name(Degree degree) {
  if (degree == kLinear) return "linear";
  if (degree == kExponential) return "exp";
  return degree == kUnknown ? "unknown" : "n^" + std::to_string(degree);
}

std::optional<Degree> parse_growth(std::string_view name) {
  for (const Degree degree : {kExponential, kUnknown}) {
    if (name == growth_name(degree)) return degree;
  }
  for (Degree degree = kLinear; degree <= kHighestNamed; ++degree) {
    if (name == growth_name(degree)) return degree;
  }
  return std::nullopt;
}

double Curve::steps_at(double pumps) const {
  if (points.size() < 2) return points.empty() ? 0 : points[0].steps;
  if (exact) {  // Newton's forward formula.
    const double x = (pumps - points[0].pumps) / (points[1].pumps - points[0].pumps);
    double sum = 0;
    double binomial = 1;
    double order = 0;
    for (const double difference : leading_differences(points)) {
      sum += difference * binomial;
      binomial = binomial * (x - order) / (order + 1);
      ++order;
    }
    return std::max(std::round(sum), 0.0);
  }
  const Point& last = points.back();
  if (degree != kExponential) return last.steps * std::pow(pumps / last.pumps, degree);
  const Point& before = points[points.size() - 2];
  return last.steps * std::pow(last.steps / std::max(before.steps, 1.0),
                               (pumps - last.pumps) / (last.pumps - before.pumps));
}

std::optional<Curve> fit_exactly(const std::vector<Point>& points) {
  if (points.size() < 3) return std::nullopt;
  const std::vector<double> differences = leading_differences(points);
  const double leading = differences[points.size() - 2];
  if (differences.back() != 0 || leading < 0) return std::nullopt;
  return Curve{static_cast<Degree>(points.size()) - 2, points, true};
}

Curve fit_roughly(const std::vector<Point>& points) {
  // Take the slope of the derivative and add one, so that the fixed cost of the prefix and suffix
  // does not lower the degree.
  const auto rate = [&](std::size_t i) {
    return Point{std::sqrt(points[i].pumps * points[i - 1].pumps),
                 std::max(points[i].steps - points[i - 1].steps, 1.0) /
                     (points[i].pumps - points[i - 1].pumps)};
  };
  const Point early = rate(points.size() - 2);
  const Point late = rate(points.size() - 1);
  const double slope = 1 + std::log(late.steps / early.steps) / std::log(late.pumps / early.pumps);
  if (slope >= kExponentialSlope) return {kExponential, points, false};
  return {std::max(kLinear, static_cast<Degree>(std::floor(slope + 0.4))), points, false};
}

}  // namespace edgeutils::regexcost
