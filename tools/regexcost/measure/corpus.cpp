#include "tools/regexcost/measure/corpus.h"

#include "tools/regexcost/measure/pattern_runner.h"

namespace edgeutils::regexcost {

std::optional<CorpusCost> corpus_cost(const Pattern& pattern, bool optimize,
                                      const std::vector<std::string_view>& lines) {
  constexpr std::uint64_t kLineCap = 10'000'000;
  constexpr std::uint64_t kStepsForAByte = 100;
  const std::unique_ptr<PatternRunner> runner = PatternRunner::make(pattern, optimize);
  if (!runner) return std::nullopt;
  CorpusCost cost;
  std::uint64_t allowed = 10 * kLineCap;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Run run = runner->counter().run(lines[i], kLineCap);
    cost.steps += run.steps;
    cost.matches += run.matched ? 1 : 0;
    if (run.steps > cost.worst_steps) {
      cost.worst_steps = run.steps;
      cost.worst_line = i + 1;
    }
    allowed += kStepsForAByte * lines[i].size();
    cost.stopped = cost.stopped || run.stopped || cost.steps > allowed;
    if (cost.steps > allowed) break;
  }
  return cost;
}

}  // namespace edgeutils::regexcost
