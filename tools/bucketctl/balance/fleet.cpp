#include "tools/bucketctl/balance/fleet.h"

#include <algorithm>
#include <limits>

namespace edgeutils::bucketctl {
namespace {

// The lower one, so that the sick half of a small fleet does not set the norm.
double lower_median(std::vector<double> values, double if_empty) {
  if (values.empty()) return if_empty;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

const Observation* observation_in(const Step& step, const std::string& name) {
  const auto found = step.servers.find(name);
  return found == step.servers.end() || found->second.buckets == 0 ? nullptr : &found->second;
}

}  // namespace

Fleet::Fleet(const Table& table, const Loads& loads) : table_(&table) {
  const std::vector<std::int64_t> counts = table.counts();
  std::vector<double> values;
  for (std::size_t i = 0; i < loads.size(); ++i) {
    if (!loads[i] || table.servers[i].effective_weight() <= 0 || table.servers[i].recovery)
      continue;
    members_.push_back({static_cast<ServerIndex>(i), counts[i], *loads[i]});
    values.push_back(*loads[i]);
  }
  for (const double value : values) mean_ += value / static_cast<double>(values.size());
  median_ = lower_median(std::move(values), 0);
  for (const Step& step : table.steps) drifts_.push_back(drift_since(step));
}

// A healthy server's load per bucket changes only with the traffic, whatever buckets it is given.
double Fleet::drift_since(const Step& step) const {
  std::vector<double> growths;
  for (const Member& member : members_) {
    const Observation* then = observation_in(step, name(member));
    if (then == nullptr || then->load <= 0 || member.load <= 0 || member.buckets == 0) continue;
    growths.push_back(member.load / then->load * static_cast<double>(then->buckets) /
                      static_cast<double>(member.buckets));
  }
  return lower_median(std::move(growths), 1);
}

std::vector<Trend> Fleet::trends(const Member& member) const {
  std::vector<Trend> result;
  for (std::size_t i = table_->steps.size(); i-- > 0;) {
    const Observation* then = observation_in(table_->steps[i], name(member));
    if (then == nullptr) continue;
    const double from_idle = member.load > 0 ? std::numeric_limits<double>::infinity() : 1;
    result.push_back({then, table_->steps.size() - i,
                      static_cast<double>(member.buckets) / static_cast<double>(then->buckets),
                      then->load > 0 ? member.load / then->load / drifts_[i] : from_idle});
  }
  return result;
}

}  // namespace edgeutils::bucketctl
