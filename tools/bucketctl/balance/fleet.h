// The servers that take part in one step of `balance`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

// One entry for each server of a table; nothing where there is no usable reading.
using Loads = std::vector<std::optional<double>>;

struct Member {
  ServerIndex index = 0;
  std::int64_t buckets = 0;
  double load = 0;
};

// How a server has changed since a remembered step; 1 is no change.
struct Trend {
  const Observation* then = nullptr;
  std::size_t steps_ago = 0;
  double buckets = 1;
  double load = 1;  // Net of the rise or fall of the whole fleet's traffic.

  // 1 if the load changed just as the buckets did, and 0 if it did not change.
  [[nodiscard]] double response() const { return (load - 1) / (buckets - 1); }
};

// The active servers of the home site that have a weight and a reading, and are not recovering.
// The table must outlive the fleet.
class Fleet {
 public:
  Fleet(const Table& table, const Loads& loads);

  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const std::string& name(const Member& member) const {
    return table_->servers[member.index].name;
  }
  [[nodiscard]] double mean() const { return mean_; }
  [[nodiscard]] double median() const { return median_; }
  // 0.1 for a load a tenth above the mean.
  [[nodiscard]] double deviation(const Member& member) const {
    return mean_ > 0 ? member.load / mean_ - 1 : 0;
  }
  // Newest step first.
  [[nodiscard]] std::vector<Trend> trends(const Member& member) const;

 private:
  [[nodiscard]] double drift_since(const Step& step) const;

  const Table* table_;
  std::vector<Member> members_;
  double mean_ = 0;
  double median_ = 0;
  std::vector<double> drifts_;  // One for each step of the table.
};

}  // namespace edgeutils::bucketctl
