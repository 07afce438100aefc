#pragma once

#include <optional>
#include <unordered_map>

#include "tools/regexcost/automaton/walker.h"
#include "tools/regexcost/measure/growth_estimator.h"
#include "tools/regexcost/search/model.h"

namespace edgeutils::regexcost {

struct Witness {
  Input input;
  Curve curve;
};

// Tries inputs on the engine and remembers the worst. Any member may throw GaveUp.
class Trials {
 public:
  Trials(const Model& model, GrowthEstimator& estimator, Walker& walker)
      : model_(model), estimator_(estimator), walker_(walker) {}

  // Completes the suffix so that the match fails, measures, and returns the degree on short inputs.
  Degree attempt(const Input& input);

  // An upper bound on this input's degree, from the loops that it keeps busy.
  Degree highest_possible(const Input& input);

  // Drops the parts of the worst witness that it does not need.
  void simplify();

  [[nodiscard]] Degree degree() const { return worst_ ? worst_->curve.degree : kLinear; }
  // Superlinear, and confirmed on long inputs.
  [[nodiscard]] const std::optional<Witness>& worst() const { return worst_; }
  [[nodiscard]] const std::optional<Witness>& worst_with_one_pump() const { return one_pump_; }
  // Of the inputs that are linear, the one with the most steps for a byte.
  [[nodiscard]] const std::optional<Witness>& costliest() const { return costliest_; }
  // Inputs with one pump, and no suffix yet, that looked as bad as the worst.
  [[nodiscard]] const std::vector<Input>& ties() const { return ties_; }
  [[nodiscard]] StepCounter& counter() const { return estimator_.counter(); }
  // Whether some input was too costly to measure at all.
  [[nodiscard]] bool met_unmeasurable_input() const { return met_unmeasurable_input_; }

 private:
  std::optional<Input> with_failing_suffix(const Input& input);
  [[nodiscard]] Input padded(Input input, const std::string& ending) const;
  std::optional<Curve> confirm(const Input& input, const Curve& estimated);
  bool fills_a_bound(const Input& input);
  void prefer_if_costlier(const Witness& square);
  void keep(Witness witness);

  const Model& model_;
  GrowthEstimator& estimator_;
  Walker& walker_;
  std::unordered_map<std::string, Degree> tried_;
  std::optional<Witness> worst_, one_pump_, costliest_;
  double highest_rate_ = -1;
  std::vector<Input> ties_;
  int bounded_inputs_ = 0;
  bool met_unmeasurable_input_ = false;
};

}  // namespace edgeutils::regexcost
