#include "tools/regexcost/search/trials.h"

#include <algorithm>

namespace edgeutils::regexcost {
namespace {

// Some inputs look superlinear when short, although only bounded repeats can be the cause. Running
// one until it levels off is costly and rarely changes the verdict, so only this many are run.
constexpr int kMostBoundedInputs = 4;
constexpr std::size_t kMostEndings = 8;
// A cubic pattern has to be rewritten anyway, so little is spent on looking for a higher degree.
constexpr std::uint64_t kStepsOnceCubic = 8'000'000;

// The curve of an input that bounded repeats make linear from `far` pumps on.
Curve levelled(const Curve& curve, std::size_t far) {
  const auto at = [&](std::size_t pumps) {
    return Point{static_cast<double>(pumps), curve.steps_at(static_cast<double>(pumps))};
  };
  return {kLinear, {at(far), at(far + 1)}, true};
}

}  // namespace

Input Trials::padded(Input input, const std::string& ending) const {
  input.suffix += ending;
  const std::string& filler = model_.alphabet.spell(model_.automaton.by_rarity[0]);
  std::size_t length = model_.alphabet.read(input.text(GrowthEstimator::kFewPumps)).size();
  for (; length < model_.minimum_length; ++length) input.suffix += filler;
  return input;
}

std::optional<Input> Trials::with_failing_suffix(const Input& input) {
  constexpr std::size_t kPumps = GrowthEstimator::kFewPumps + 2;
  std::optional<Input> best;
  std::uint64_t most_steps = 0;
  const auto settles_it = [&](const std::string& ending) {
    Input trial = padded(input, ending);
    const Run run = estimator_.run(trial, kPumps, GrowthEstimator::kEstimateCap);
    if (!best || run.steps > most_steps) {
      best = std::move(trial);
      most_steps = run.steps;
    }
    const bool suffix_unread = !model_.tree.utf && run.furthest + 1 < input.length(kPumps);
    return !run.matched || suffix_unread;
  };
  const std::string& rare = model_.alphabet.spell(model_.automaton.by_rarity[0]);
  const std::string& required = model_.required;
  if (settles_it(rare + required)) return best;
  walker_.restart();
  walker_.read(input.text(kPumps));
  const std::string failing = walker_.failing_suffix();
  for (const std::string& ending : {failing + required, failing + required + failing, required,
                                    required + failing, "\n" + rare + required, std::string()}) {
    if (settles_it(ending)) return best;
  }
  // No ending has made the match fail, so look for one that makes it succeed late, in another
  // branch.
  if (worst_ || model_.bound == kLinear) return best;
  const std::vector<Symbol>& symbols = model_.automaton.by_rarity;
  for (std::size_t i = 1; i < std::min(symbols.size(), kMostEndings); ++i) {
    if (settles_it(model_.alphabet.spell(symbols[i]) + required)) break;
  }
  return best;
}

Degree Trials::highest_possible(const Input& input) {
  if (!model_.has_unbounded_repeat) return kLinear;
  if (!model_.why_incomplete.empty()) return kExponential;
  Degree count = 0;
  for (const LoopId id : walker_.busy_loops(input)) {
    if (!model_.automaton.loops[id].unbounded) continue;
    for (const Link& link : model_.links) {
      if (!link.exponential()) break;
      if (model_.loop_of(link.from) == id) return kExponential;
    }
    ++count;
  }
  return std::clamp(count, kLinear, model_.bound);
}

bool Trials::fills_a_bound(const Input& input) {
  if (model_.has_long_minimum || !model_.has_wide_repeat) return model_.has_long_minimum;
  const auto bounded = [&](NodeId repeat) { return model_.tree[repeat].max != kUnbounded; };
  const std::vector<LoopId> busy = walker_.busy_loops(input);
  return std::any_of(busy.begin(), busy.end(), [&](LoopId id) {
    const std::vector<NodeId>& repeats = model_.automaton.loops[id].repeats;
    return std::any_of(repeats.begin(), repeats.end(), bounded);
  });
}

std::optional<Curve> Trials::confirm(const Input& input, const Curve& estimated) {
  const std::size_t far = model_.pumps_past_bounds(input);
  const Degree possible = highest_possible(input);
  if (possible <= degree() && estimated.degree != kExponential &&
      (estimated.degree == 2 || ++bounded_inputs_ > kMostBoundedInputs)) {
    return levelled(estimated, far);
  }
  const bool may_level_off = fills_a_bound(input);
  if (possible == kExponential && estimated.degree == kExponential && !may_level_off &&
      model_.why_incomplete.empty()) {
    if (std::optional<Curve> curve = estimator_.confirm_exponential(input)) return curve;
  }
  const auto confirmed = estimator_.confirm(
      input, estimated, far,
      may_level_off ? GrowthEstimator::kConfirmCap : GrowthEstimator::kEstimateCap / 4);
  if (!confirmed) {
    met_unmeasurable_input_ = true;
    return std::nullopt;
  }
  Curve curve = confirmed->curve;
  if (confirmed->settled || curve.degree <= possible || curve.degree == kExponential) return curve;
  // The automaton says that the growth must level off, but no input that long could be run.
  if (possible == kLinear) return curve.degree == 2 ? levelled(curve, far) : curve;
  curve.degree = possible;
  return curve;
}

void Trials::keep(Witness witness) {
  if (witness.curve.degree == kLinear) {
    const std::size_t pumps = 4 * model_.pumps_past_bounds(witness.input);
    const double rate = witness.curve.steps_at(static_cast<double>(pumps)) /
                        static_cast<double>(witness.input.length(pumps));
    if (rate > highest_rate_) {
      highest_rate_ = rate;
      costliest_ = std::move(witness);
    }
  } else if (witness.curve.degree > degree()) {
    ties_.clear();
    if (witness.curve.degree > 2) estimator_.reduce_budget_to(kStepsOnceCubic);
    if (witness.input.stages.size() == 1) one_pump_ = witness;
    worst_ = std::move(witness);
  }
}

void Trials::prefer_if_costlier(const Witness& square) {
  const auto cost = [](const Witness& witness) {
    return witness.curve.steps_at(static_cast<double>(witness.input.pumps_within(1U << 16U)));
  };
  const Input& input = square.input;
  if (!worst_ || cost(square) < 1.5 * cost(*worst_) || fills_a_bound(input)) return;
  // Keep a witness that is slow without restarts, since it shows that an anchor will not help.
  constexpr std::size_t kPumps = 24;
  if (estimator_.restarts(input, kPumps) && !estimator_.restarts(worst_->input, kPumps)) return;
  const auto confirmed = estimator_.confirm(input, square.curve, model_.pumps_past_bounds(input),
                                            GrowthEstimator::kEstimateCap / 4);
  if (confirmed && confirmed->curve.degree == 2)
    worst_ = one_pump_ = Witness{input, confirmed->curve};
}

Degree Trials::attempt(const Input& input) {
  const auto [entry, is_new] = tried_.try_emplace(input.text(1) + '\0' + input.text(0), kLinear);
  Degree& apparent = entry->second;
  const std::optional<Input> whole = is_new ? with_failing_suffix(input) : std::nullopt;
  if (!whole) return apparent;
  const Curve estimated = estimator_.estimate(*whole);
  apparent = estimated.degree;
  if (apparent > degree()) {
    if (std::optional<Curve> curve = confirm(*whole, estimated)) {
      apparent = curve->degree;
      keep({*whole, std::move(*curve)});
    }
  } else if (apparent == kLinear) {
    keep({*whole, estimated});
  } else if (apparent == 2 && degree() == 2 && estimated.exact && whole->stages.size() == 1) {
    prefer_if_costlier({*whole, estimated});
  }
  if (apparent == degree() && apparent > kLinear && input.stages.size() == 1)
    ties_.push_back(input);
  return apparent;
}

void Trials::simplify() {
  if (!worst_ || !worst_->curve.exact || fills_a_bound(worst_->input)) return;
  const auto adopt = [&](const Input& plainer) {
    if (!worst_ || plainer == worst_->input) return true;
    const std::size_t first =
        plainer.pumps_within(model_.minimum_length) + GrowthEstimator::kFewPumps;
    const std::optional<Curve> curve =
        estimator_.fit(plainer, first, 1, GrowthEstimator::kEstimateCap);
    if (!curve || curve->degree != degree()) return false;
    const auto confirmed = estimator_.confirm(plainer, *curve, model_.pumps_past_bounds(plainer),
                                              GrowthEstimator::kEstimateCap / 4);
    if (!confirmed || confirmed->curve.degree != degree()) return false;
    worst_ = {plainer, confirmed->curve};
    if (plainer.stages.size() == 1) one_pump_ = worst_;
    return true;
  };
  const std::vector<Symbol> suffix = model_.alphabet.read(worst_->input.suffix);
  Input plainer{worst_->input.stages, ""};
  for (std::size_t i = 0; !adopt(plainer) && i < std::min<std::size_t>(suffix.size(), 4); ++i) {
    plainer.suffix += model_.alphabet.spell(suffix[i]);
  }
  plainer = worst_->input;
  plainer.stages[0].prefix.clear();
  adopt(plainer);
}

}  // namespace edgeutils::regexcost
