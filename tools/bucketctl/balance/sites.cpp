#include "tools/bucketctl/balance/sites.h"

#include <algorithm>

#include "tools/bucketctl/balance/symptoms.h"

namespace edgeutils::bucketctl {

Sites::Sites(const Table& table, const Loads& loads) : table_(&table) {
  struct Totals {
    double work = 0;
    double unread_weight = 0;
    std::int64_t read_buckets = 0;
  };
  std::map<std::string, Totals> totals{{table.home, {}}};
  const std::vector<std::int64_t> counts = table.counts();
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Server& server = table.servers[i];
    Site& site = sites_[table.site_of(server)];
    Totals& total = totals[table.site_of(server)];
    site.buckets += counts[i];
    if (server.can_serve() && loads[i]) {
      site.servers.push_back(static_cast<ServerIndex>(i));
      site.weight += server.weight;
      total.work += *loads[i] * server.weight;
      total.read_buckets += counts[i];
    } else if (server.can_serve() || server.recovery) {
      total.unread_weight += server.weight;
    }
  }
  for (const auto& [name, total] : totals) {
    Site& site = sites_[name];
    site.name = name;
    if (site.weight > total.unread_weight) site.load = total.work / site.weight;
  }
  const Totals& home = totals[table.home];
  work_per_bucket_ = home.work / static_cast<double>(std::max<std::int64_t>(home.read_buckets, 1));
}

std::vector<PastSite> Sites::past(const Site& site) const {
  const std::vector<Step>& steps = table_->lending.steps;
  std::vector<PastSite> result;
  for (std::size_t ago = 1; ago <= steps.size(); ++ago) {
    const auto& seen = steps[steps.size() - ago].servers;
    if (const auto then = seen.find(site.name); then != seen.end()) {
      result.push_back({then->second, ago});
    }
  }
  return result;
}

double Sites::load_per_bucket(const Site& site) const { return work_per_bucket_ / site.weight; }

double Sites::expected_load(const Site& site) const {
  double expected = *site.load;
  for (const auto& [then, steps_ago] : past(site)) {
    const auto gained = static_cast<double>(site.buckets - then.buckets);
    if (steps_ago > kLeapSteps || gained <= 0) continue;
    expected = std::max(expected, then.load + gained * load_per_bucket(site));
  }
  return expected;
}

}  // namespace edgeutils::bucketctl
