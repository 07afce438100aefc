#include "tools/fpscan/report/tick_summary.h"

#include <algorithm>

namespace edgeutils::fpscan {

Volume growth_of(const Finding& finding, const std::vector<Finding>& before) {
  const auto same = std::ranges::find(before, finding.id, &Finding::id);
  if (same == before.end()) return {};
  return {std::max(finding.evidence.count - same->evidence.count, 0.0),
          std::max(finding.evidence.bytes - same->evidence.bytes, 0.0)};
}

bool have_same_expressions(const std::vector<Finding>& a, const std::vector<Finding>& b) {
  return std::ranges::equal(a, b, {}, &Finding::expression, &Finding::expression);
}

}  // namespace edgeutils::fpscan
