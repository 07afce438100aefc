#pragma once

#include <optional>
#include <unordered_map>

#include "tools/regexcost/automaton/walker.h"
#include "tools/regexcost/measure/gauge.h"
#include "tools/regexcost/search/model.h"

namespace edgeutils::regexcost {

struct Witness {
  Input input;
  Curve curve;
};

// Tries inputs on the engine and remembers the worst. Any member may throw GaveUp.
class Trials {
 public:
  Trials(const Model& model, Gauge& gauge, Walker& walker)
      : model_(model), gauge_(gauge), walker_(walker) {}

  // Completes the suffix so that the match fails, measures, and returns the degree on short inputs.
  Degree attempt(const Input& input);

  // The highest degree that the loops which the input keeps busy could give.
  Degree promise(const Input& input);

  // Drops the parts of the worst witness that it does not need.
  void simplify();

  [[nodiscard]] Degree degree() const { return worst_ ? worst_->curve.degree : kLinear; }
  // Superlinear, and confirmed on long inputs.
  [[nodiscard]] const std::optional<Witness>& worst() const { return worst_; }
  [[nodiscard]] const std::optional<Witness>& worst_with_one_pump() const { return one_pump_; }
  // Of the inputs that are linear, the one with the most steps for a byte.
  [[nodiscard]] const std::optional<Witness>& costliest() const { return costliest_; }
  // Inputs with one pump, and no suffix yet, that looked as bad as the worst.
  [[nodiscard]] const std::vector<Input>& rivals() const { return rivals_; }
  [[nodiscard]] Meter& meter() const { return gauge_.meter(); }
  // Whether some input was too costly to measure at all.
  [[nodiscard]] bool overwhelmed() const { return overwhelmed_; }

 private:
  std::optional<Input> with_failing_suffix(const Input& input);
  [[nodiscard]] Input padded(Input input, const std::string& ending) const;
  std::optional<Curve> confirm(const Input& input, const Curve& screened);
  bool fills_a_bound(const Input& input);
  void prefer_if_costlier(const Witness& square);
  void keep(Witness witness);

  const Model& model_;
  Gauge& gauge_;
  Walker& walker_;
  std::unordered_map<std::string, Degree> tried_;
  std::optional<Witness> worst_, one_pump_, costliest_;
  double highest_rate_ = -1;
  std::vector<Input> rivals_;
  int long_shots_ = 0;
  bool overwhelmed_ = false;
};

}  // namespace edgeutils::regexcost
