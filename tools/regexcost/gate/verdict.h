#pragma once

#include "tools/regexcost/engine/re2_check.h"
#include "tools/regexcost/measure/corpus.h"
#include "tools/regexcost/search/fix.h"
#include "tools/regexcost/sources/entry.h"

namespace edgeutils::regexcost {

// All that was learnt of one pattern.
struct Verdict {
  Analysis analysis;      // On RE2, only the degree, the cost and `invalid`.
  bool optimized = true;  // Measured with PCRE2's optimisations on.
  Re2Check re2;
  std::optional<Fix> fix;
  std::optional<CorpusCost> corpus;
};

struct JudgeOptions {
  AnalysisOptions analysis;
  std::optional<std::vector<std::string_view>> corpus;
  unsigned jobs = 0;  // 0: one for each core that this process may use.
};

// One verdict for each entry, the same whatever the number of jobs.
std::vector<Verdict> judge_all(const std::vector<Entry>& entries, const JudgeOptions& options);

}  // namespace edgeutils::regexcost
