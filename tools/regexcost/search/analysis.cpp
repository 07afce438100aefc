#include "tools/regexcost/search/analysis.h"

#include <algorithm>

#include "tools/regexcost/search/search.h"
#include "tools/regexcost/syntax/parse.h"

namespace edgeutils::regexcost {
namespace {

// PCRE2 looks for an anchored pattern's required character only in subjects shorter than this.
constexpr std::size_t kRequiredCheckLimit = 5000;
constexpr std::uint64_t kDescriptionBudget = 20'000'000;

class Analyser {
 public:
  Analyser(const Pattern& pattern, const Pcre& compiled, Tree tree, const AnalysisOptions& options)
      : pattern_(pattern),
        options_(options),
        anchored_(compiled.anchored()),
        model_budget_(kAutomatonBudget, "its automaton is too costly to analyse"),
        walk_budget_(kAutomatonBudget, "it has too many ambiguous parts to try them all"),
        steps_(options.step_budget, "the budget of PCRE2 steps ran out"),
        model_(std::move(tree), compiled, model_budget_),
        counter_(counter(options.optimize ? Optimizations::all : Optimizations::none)) {}

  Analysis run() {
    if (!options_.optimize) forget_start_checks();
    model_.bound = std::min(model_.bound, options_.enough);
    Analysis result = search(*counter_);
    if (anchored_ && !model_.required.empty() && model_.bound > result.degree) {
      search_past_required_check(result);
    }
    result.proven =
        result.degree == kLinear && (model_.bound == kLinear || !model_.has_unbounded_repeat);
    result.utf = model_.tree.utf;
    try {
      if (result.witness) describe(*result.witness, result);
    } catch (const GaveUp&) {
      result.chart.clear();  // The verdict still holds without a chart.
    }
    return result;
  }

 private:
  [[nodiscard]] std::unique_ptr<StepCounter> counter(Optimizations optimizations) const {
    return StepCounter::make(pattern_, model_.tree, model_.alphabet, optimizations);
  }

  void forget_start_checks() {
    model_.required.clear();
    model_.minimum_length = 0;
  }

  Analysis search(StepCounter& engine) {
    GrowthEstimator estimator(engine, steps_);
    Walker walker(model_.automaton, model_.alphabet, walk_budget_);
    Trials trials(model_, estimator, walker);
    Analysis result;
    // Without an unbounded repeat, a pattern is linear whatever its automaton is like.
    if (model_.has_unbounded_repeat) result.gave_up = model_.why_incomplete;
    try {
      search_inputs(model_, walker, trials, walk_budget_);
      if (options_.enough > 2) find_costliest_quadratic(model_, walker, trials);
      trials.simplify();
    } catch (const GaveUp& reason) {
      if (result.gave_up.empty()) result.gave_up = reason.what();
    }
    if (result.gave_up.empty() && trials.met_unmeasurable_input()) {
      result.gave_up = "even its shortest inputs take too many steps to measure";
    }
    result.degree = trials.degree();
    if (result.degree == kExponential) result.gave_up.clear();
    if (result.degree == kLinear && !result.gave_up.empty()) {
      result.degree = kUnknown;
      return result;
    }
    result.witness = trials.worst() ? trials.worst() : trials.costliest();
    if (result.witness && result.witness->input.stages.size() > 1) {
      result.one_pump = trials.worst_with_one_pump();
    }
    return result;
  }

  // (?s)^.*.*b is slow only on subjects that have no b. PCRE2 rejects those at once if they are
  // short, but skips that check on long ones. So find the growth on short subjects with the check
  // off, and then confirm it on a long one with the check on.
  void search_past_required_check(Analysis& result) {
    forget_start_checks();
    Analysis unchecked = search(*counter(Optimizations::no_start_checks));
    if (unchecked.degree <= result.degree) return;
    if (unchecked.witness) {
      const Input& input = unchecked.witness->input;
      const std::size_t pumps = input.pumps_within(2 * kRequiredCheckLimit);
      const double expected = unchecked.witness->curve.steps_at(static_cast<double>(pumps));
      const Run real = counter_->run(input.text(pumps), GrowthEstimator::kEstimateCap);
      if (!real.stopped && static_cast<double>(real.steps) < expected / 2) return;
      unchecked.shortest = kRequiredCheckLimit;
      counter_ = counter(Optimizations::no_start_checks);
    } else if (result.degree != kLinear) {
      result.gave_up = unchecked.gave_up;
      return;
    }
    result = std::move(unchecked);
  }

  void describe(const Witness& witness, Analysis& result) {
    Budget budget(kDescriptionBudget * counter_->step_weight(), "");
    GrowthEstimator estimator(*counter_, budget);
    const Input& input = witness.input;
    const std::size_t pumps = input.pumps_within(options_.length);
    result.cost = {input.length(pumps), witness.curve.steps_at(static_cast<double>(pumps)), false};
    const bool plain = result.degree == kLinear && !model_.has_wide_repeat;
    const std::uint64_t cap =
        result.degree == kLinear ? GrowthEstimator::kConfirmCap : GrowthEstimator::kEstimateCap;
    if (!(plain && witness.curve.exact) && result.cost.steps < static_cast<double>(cap)) {
      const Run run = estimator.run(input, pumps, cap);
      result.cost.steps = run.stopped ? std::max(result.cost.steps, static_cast<double>(run.steps))
                                      : static_cast<double>(run.steps);
      result.cost.measured = !run.stopped;
    }
    if (plain) return;
    blame(input, result);
    if (result.degree == kLinear) return;
    const std::size_t affordable = pumps_for(witness, 20'000);
    result.restarts = result.degree != kExponential && estimator.restarts(input, affordable);
    if (options_.chart) chart(estimator, witness, result);
  }

  static std::size_t pumps_for(const Witness& witness, double steps) {
    std::size_t pumps = 4;
    for (std::size_t more = 5; more < 4096; more += 1 + more / 8) {
      if (witness.curve.steps_at(static_cast<double>(more)) >= steps) break;
      pumps = more;
    }
    return pumps;
  }

  static void chart(GrowthEstimator& estimator, const Witness& witness, Analysis& result) {
    const std::size_t most = pumps_for(witness, 200'000);
    for (std::size_t row = 1; row <= 4; ++row) {
      const std::size_t pumps = result.degree == kExponential ? most * row / 4 : most >> (4 - row);
      if (pumps == 0 || witness.input.length(pumps) >= result.cost.bytes) continue;
      const Run run = estimator.run(witness.input, pumps, GrowthEstimator::kConfirmCap);
      if (run.stopped) return;
      result.chart.push_back({witness.input.length(pumps), static_cast<double>(run.steps), true});
    }
  }

  void blame(const Input& input, Analysis& result) {
    Budget budget(kAutomatonBudget, "");
    Walker walker(model_.automaton, model_.alphabet, budget);
    std::vector<NodeId> repeats;
    for (const LoopId id : walker.busy_loops(input)) {
      const Loop& loop = model_.automaton.loops[id];
      repeats.insert(repeats.end(), loop.repeats.begin(), loop.repeats.end());
      if (id == Automaton::kRestart) continue;
      for (std::string& text : walker.exits(loop)) result.samples.push_back(std::move(text));
    }
    std::sort(repeats.begin(), repeats.end());
    repeats.erase(std::unique(repeats.begin(), repeats.end()), repeats.end());
    for (const NodeId id : repeats) result.guilty.push_back(model_.tree[id]);
    const auto bounded = [](const Node& node) { return node.max != kUnbounded; };
    if (!std::all_of(result.guilty.begin(), result.guilty.end(), bounded)) {
      std::erase_if(result.guilty, bounded);
    }
    std::stable_sort(result.guilty.begin(), result.guilty.end(),
                     [](const Node& a, const Node& b) { return a.span.begin < b.span.begin; });
  }

  const Pattern& pattern_;
  const AnalysisOptions& options_;
  bool anchored_;
  Budget model_budget_, walk_budget_, steps_;
  Model model_;
  std::unique_ptr<StepCounter> counter_;
};

}  // namespace

Analysis analyse(const Pattern& pattern, const AnalysisOptions& options) {
  Analysis failed;
  try {
    if (pattern.text.size() > kLongestPattern) throw GaveUp("it is longer than 256 KiB");
    const Pcre compiled(pattern);
    failed.invalid = compiled.rejection();
    if (failed.invalid) return failed;
    std::variant<Tree, Rejection> parsed = parse(pattern);
    if (const auto* rejection = std::get_if<Rejection>(&parsed)) {
      throw GaveUp("it uses syntax newer than PCRE2 10.42: " + rejection->reason);
    }
    return Analyser(pattern, compiled, std::get<Tree>(std::move(parsed)), options).run();
  } catch (const GaveUp& reason) {
    failed.gave_up = reason.what();
    return failed;
  }
}

}  // namespace edgeutils::regexcost
