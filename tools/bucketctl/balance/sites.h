// The load of each site, and what a bucket of the home site would add to it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tools/bucketctl/balance/fleet.h"

namespace edgeutils::bucketctl {

struct Site {
  std::string name;
  std::int64_t buckets = 0;          // Of this table.
  std::vector<ServerIndex> servers;  // Those that can serve and have a reading.
  double weight = 0;                 // Of those servers.
  // Their weighted mean. Nothing unless they are more than half of the site's weight.
  std::optional<double> load;
};

// A site as a remembered step of lending saw it.
struct PastSite {
  Observation then;
  std::size_t steps_ago = 0;
};

class Sites {
 public:
  // The table must outlive the sites.
  Sites(const Table& table, const Loads& loads);

  [[nodiscard]] const std::map<std::string, Site>& all() const { return sites_; }
  [[nodiscard]] const Site& home() const { return sites_.at(table_->home); }

  // Newest step first.
  [[nodiscard]] std::vector<PastSite> past(const Site& site) const;
  // What one more bucket would add to the site's load, if equal weights mean equal capacity. It
  // errs high, since all of the home site's load is put down to its buckets.
  [[nodiscard]] double load_per_bucket(const Site& site) const;
  // The site's load, or more if it has lately gained buckets that its readings may not show yet.
  // The site must have a load.
  [[nodiscard]] double expected_load(const Site& site) const;

 private:
  const Table* table_;
  std::map<std::string, Site> sites_;
  double work_per_bucket_ = 0;  // Load times weight.
};

}  // namespace edgeutils::bucketctl
