#pragma once

#include "tools/regexcost/engine/budget.h"
#include "tools/regexcost/engine/input.h"
#include "tools/regexcost/measure/growth.h"
#include "tools/regexcost/measure/step_counter.h"

namespace edgeutils::regexcost {

// Measures how a family of inputs grows. Every run is charged to `work`, so any member may throw
// GaveUp.
class GrowthEstimator {
 public:
  static constexpr std::size_t kFewPumps = 3;
  static constexpr std::uint64_t kEstimateCap = 300'000;
  static constexpr std::uint64_t kConfirmCap = 4'000'000;

  struct Confirmed {
    Curve curve;
    bool settled;  // False if the cap on steps ended the runs before `far` pumps.
  };

  GrowthEstimator(StepCounter& counter, Budget& budget) : counter_(counter), budget_(budget) {}

  Run run(const Input& input, std::size_t pumps, std::uint64_t cap);
  [[nodiscard]] StepCounter& counter() const { return counter_; }
  void reduce_budget_to(std::uint64_t steps) { budget_.reduce_to(steps); }

  // Estimates the growth from short inputs. A bounded repeat can make it too high.
  Curve estimate(const Input& input);

  // Measures the growth from `far` pumps on, where bounded repeats have reached their bounds. If
  // that takes more than `cap` steps a run, it measures as near to there as it can. Gives nothing
  // if even the shortest inputs pass the cap.
  std::optional<Confirmed> confirm(const Input& input, const Curve& estimated, std::size_t far,
                                   std::uint64_t cap);

  // A cheaper confirmation, for an input that the automaton says is exponential.
  std::optional<Curve> confirm_exponential(const Input& input);

  // Whether the search restarting adds a factor of n, judged at about `pumps`.
  bool restarts(const Input& input, std::size_t pumps);

  // An exact fit to the runs at first, first + stride, ... pumps.
  std::optional<Curve> fit(const Input& input, std::size_t first, std::size_t stride,
                           std::uint64_t cap);

 private:
  // Runs at a rising number of pumps, up to `last` of them or the cap.
  std::vector<Point> run_ever_longer(const Input& input, std::size_t last, std::uint64_t cap);
  std::optional<Confirmed> verify(const Input& input, const Curve& curve, std::size_t far,
                                  std::uint64_t cap);

  StepCounter& counter_;
  Budget& budget_;
  bool stopped_ = false;  // Whether the last run was stopped at its cap.
};

}  // namespace edgeutils::regexcost
