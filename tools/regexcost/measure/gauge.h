#pragma once

#include "tools/regexcost/engine/input.h"
#include "tools/regexcost/engine/work.h"
#include "tools/regexcost/measure/growth.h"
#include "tools/regexcost/measure/meter.h"

namespace edgeutils::regexcost {

// Measures how a family of inputs grows. Every run is charged to `work`, so any member may throw
// GaveUp.
class Gauge {
 public:
  static constexpr std::size_t kFewPumps = 3;
  static constexpr std::uint64_t kScreenCap = 300'000;
  static constexpr std::uint64_t kConfirmCap = 4'000'000;

  struct Confirmed {
    Curve curve;
    bool settled;  // It was followed as far as was asked.
  };

  Gauge(Meter& meter, Work& work) : meter_(meter), work_(work) {}

  Run run(const Input& input, std::size_t pumps, std::uint64_t cap);
  [[nodiscard]] Meter& meter() const { return meter_; }
  void reduce_budget_to(std::uint64_t steps) { work_.reduce_to(steps); }

  // A first opinion from short inputs. A bounded repeat can make it too high.
  Curve screen(const Input& input);

  // The growth at `far` pumps and past them, where bounded repeats have filled up, or as near as
  // `cap` steps a run allow. Nothing if even the shortest inputs pass the cap.
  std::optional<Confirmed> confirm(const Input& input, const Curve& screened, std::size_t far,
                                   std::uint64_t cap);

  // A cheaper confirmation, for an input that the automaton says is exponential.
  std::optional<Curve> explodes(const Input& input);

  // Whether the search restarting adds a factor of n, judged at about `pumps`.
  bool restarts(const Input& input, std::size_t pumps);

  // An exact fit to the runs at first, first + stride, ... pumps.
  std::optional<Curve> fit(const Input& input, std::size_t first, std::size_t stride,
                           std::uint64_t cap);

 private:
  // Runs at a rising number of pumps, up to `last` of them or the cap.
  std::vector<Point> climb(const Input& input, std::size_t last, std::uint64_t cap);
  std::optional<Confirmed> verify(const Input& input, const Curve& curve, std::size_t far,
                                  std::uint64_t cap);

  Meter& meter_;
  Work& work_;
  bool stopped_ = false;  // Whether the last run was.
};

}  // namespace edgeutils::regexcost
