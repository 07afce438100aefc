#include "tools/regexcost/gate/verdict.h"

#include <sched.h>

#include <atomic>
#include <future>

#include "common/report/progress.h"

namespace edgeutils::regexcost {
namespace {

Verdict judge(const Entry& entry, const JudgeOptions& options) {
  Verdict verdict{.re2 = check_re2(entry.pattern)};
  Analysis& analysis = verdict.analysis;
  if (entry.engine == Engine::re2) {
    if (verdict.re2.rejection && entry.re2_spelling) {
      verdict.re2 = check_re2({*entry.re2_spelling, entry.pattern.flags});
    }
    analysis.invalid = verdict.re2.rejection;
    if (analysis.invalid) return verdict;
    const std::size_t length = options.analysis.length;
    analysis.degree = kLinear;
    analysis.proven = true;
    analysis.cost = {length, static_cast<double>(length) * verdict.re2.program_size, false};
    return verdict;
  }
  AnalysisOptions own = options.analysis;
  own.optimize = own.optimize && entry.real_engine.empty();
  verdict.optimized = own.optimize;
  analysis = analyse(entry.pattern, own);
  verdict.fix = find_fix(entry.pattern, analysis, own);
  analysis.samples = {};
  if (options.corpus) {
    verdict.corpus = corpus_cost(entry.pattern, own.optimize, *options.corpus);
  }
  return verdict;
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

std::vector<Verdict> judge_all(const std::vector<Entry>& entries, const JudgeOptions& options) {
  std::vector<Verdict> verdicts(entries.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&](Progress* progress) {
    for (std::size_t i = next++; i < entries.size(); i = next++) {
      if (progress != nullptr)
        progress->update(i, static_cast<double>(i) / static_cast<double>(entries.size()));
      verdicts[i] = judge(entries[i], options);
    }
  };
  const std::size_t jobs =
      std::min<std::size_t>(options.jobs == 0 ? usable_cores() : options.jobs, entries.size());
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < jobs; ++i)
    others.push_back(std::async(std::launch::async, work, nullptr));
  Progress progress("measuring", "patterns");
  work(&progress);
  for (std::future<void>& other : others) other.get();
  return verdicts;
}

}  // namespace edgeutils::regexcost
