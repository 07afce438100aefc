#include "tools/regexcost/search/fix.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "tools/regexcost/measure/pattern_runner.h"
#include "tools/regexcost/syntax/parse.h"

namespace edgeutils::regexcost {
namespace {

constexpr std::uint32_t kSuggestedBound = 64;
constexpr std::uint64_t kFixBudget = 3'000'000;
constexpr std::size_t kMostPossessives = 4;

struct Edit {
  Span span;
  std::string text;
};

std::string edited(std::string text, std::vector<Edit> edits) {
  std::sort(edits.begin(), edits.end(),
            [](const Edit& a, const Edit& b) { return a.span.begin > b.span.begin; });
  for (const Edit& edit : edits)
    text.replace(edit.span.begin, edit.span.end - edit.span.begin, edit.text);
  return text;
}

// Whether `repeat` is the first thing that `id`, or one of its alternatives, tries to match.
bool starts_with_repeat(const Tree& tree, NodeId id, const Node& repeat) {
  const Node& node = tree[id];
  if (node.kind == Kind::repeat) return node.span == repeat.span;
  if (node.kind != Kind::sequence && node.kind != Kind::choice && node.kind != Kind::group)
    return false;
  for (const NodeId child : node.children) {
    if (starts_with_repeat(tree, child, repeat)) return true;
    if (node.kind == Kind::sequence && tree[child].kind != Kind::verb) break;
  }
  return false;
}

class FixSearch {
 public:
  FixSearch(const Pattern& pattern, const Analysis& analysis, const Input& witness,
            const AnalysisOptions& options)
      : pattern_(pattern),
        analysis_(analysis),
        witness_(witness),
        options_{options.optimize, options.length, false, kFixBudget},
        original_(PatternRunner::make(pattern, options.optimize)) {}

  std::optional<Fix> run() {
    const std::vector<Node>& guilty = analysis_.guilty;
    if (guilty.empty() || !original_) return std::nullopt;
    for (std::size_t i = 0; i < std::min(guilty.size(), kMostPossessives); ++i)
      possessive(guilty[i]);
    if (analysis_.restarts) {
      const Tree tree = std::get<Tree>(parse(pattern_));
      lookbehind(guilty[0], tree);
      anchor(tree);
    }
    if (analysis_.degree <= 3) bound();
    return best_;
  }

 private:
  [[nodiscard]] std::string text_of(Span span) const {
    return pattern_.text.substr(span.begin, span.end - span.begin);
  }

  void possessive(const Node& repeat) {
    if (repeat.greed == Greed::possessive) return;
    const Span suffix{repeat.span.end - (repeat.greed == Greed::lazy ? 1 : 0), repeat.span.end};
    offer({"possessive", fmt::format("make {} possessive", quote(text_of(repeat.span))),
           edited(pattern_.text, {{suffix, "+"}})},
          true);
  }

  // A lookbehind before a leading repeat stops the search from restarting inside a run of
  // characters that has just failed. Before any other repeat it would test text that the pattern
  // itself matched, and so change the meaning.
  void lookbehind(const Node& repeat, const Tree& tree) {
    if (repeat.max != kUnbounded || !starts_with_repeat(tree, tree.root(), repeat)) return;
    const std::string guard = "(?<!" + text_of({repeat.span.begin, repeat.quantifier}) + ")";
    offer({"lookbehind", fmt::format("put {} before {}", quote(guard), quote(text_of(repeat.span))),
           edited(pattern_.text, {{{repeat.span.begin, repeat.span.begin}, guard}})},
          true);
  }

  void anchor(const Tree& tree) {
    const bool alternatives = tree[tree.root()].children.size() > 1;
    const std::string start = pattern_.flags.multiline ? "\\A" : "^";
    const std::string body = pattern_.text.substr(tree.settings.size());
    offer({"anchor", fmt::format("anchor it with '{}', if it need match only at the start", start),
           tree.settings + start + (alternatives ? "(?:" + body + ")" : body)},
          false);
  }

  void bound() {
    std::vector<Edit> edits;
    std::vector<std::string> names;
    for (const Node& repeat : analysis_.guilty) {
      if (repeat.max != kUnbounded || repeat.min >= kSuggestedBound) continue;
      const Span counts{repeat.quantifier,
                        repeat.span.end - (repeat.greed == Greed::plain ? 0 : 1)};
      edits.push_back({counts, fmt::format("{{{},{}}}", repeat.min, kSuggestedBound)});
      names.push_back(quote(text_of(repeat.span)));
    }
    if (edits.empty()) return;
    offer({"bound",
           fmt::format("bound {} at {}, if no longer run need match", join(names, " and "),
                       kSuggestedBound),
           edited(pattern_.text, edits)},
          false);
  }

  bool same_on_samples(StepCounter& rewritten) {
    bool any_matched = false;
    for (const std::string& sample : analysis_.samples) {
      for (const std::string& text : {sample, witness_.text(1) + sample, sample + sample}) {
        const bool matched =
            original_->counter().run(text, GrowthEstimator::kEstimateCap / 10).matched;
        if (matched != rewritten.run(text, GrowthEstimator::kEstimateCap / 10).matched)
          return false;
        any_matched = any_matched || matched;
      }
    }
    return any_matched;
  }

  // Most rewrites are still slow on the old witness, and running that is far cheaper than a full
  // analysis.
  bool tames_witness(StepCounter& rewritten, Degree to_beat) const {
    Budget budget(kStepBudget, "");
    return GrowthEstimator(rewritten, budget).estimate(witness_).degree < to_beat;
  }

  void offer(Fix fix, bool keeps_meaning) {
    const Degree to_beat = best_ ? best_->degree : analysis_.degree;
    if (to_beat == kLinear) return;
    const Pattern rewritten{fix.pattern, pattern_.flags};
    const std::unique_ptr<PatternRunner> runner = PatternRunner::make(rewritten, options_.optimize);
    if (!runner || (fix.kind != "bound" && !tames_witness(runner->counter(), to_beat))) return;
    if (keeps_meaning && !same_on_samples(runner->counter())) return;
    options_.enough = to_beat;
    const Analysis after = analyse(rewritten, options_);
    if (after.degree >= to_beat || !after.gave_up.empty()) return;
    if (after.cost.steps >= (best_ ? best_->cost : analysis_.cost).steps) return;
    fix.degree = after.degree;
    fix.cost = after.cost;
    best_ = std::move(fix);
  }

  const Pattern& pattern_;
  const Analysis& analysis_;
  const Input& witness_;
  AnalysisOptions options_;
  std::unique_ptr<PatternRunner> original_;
  std::optional<Fix> best_;
};

}  // namespace

std::optional<Fix> find_fix(const Pattern& pattern, const Analysis& analysis,
                            const AnalysisOptions& options) {
  if (analysis.degree == kLinear || !analysis.witness) return std::nullopt;
  try {
    return FixSearch(pattern, analysis, analysis.witness->input, options).run();
  } catch (const GaveUp&) {
    return std::nullopt;
  }
}

}  // namespace edgeutils::regexcost
