// Turning the results of probes into changes of a table.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/time/hold.h"
#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

struct HealthSettings {
  std::uint32_t fall = 3;   // Failures in a row that take a server out.
  std::uint32_t rise = 5;   // Passes in a row that bring it back. Each relapse doubles them.
  Duration ramp{};          // From its first buckets to its whole share.
  double max_failed = 0.5;  // Of the home site's servers.
};

// Active servers, and those that the health checks took out. The others are a person's business.
bool is_watched(const Server& server);

struct HealthChanges {
  std::vector<std::string> failed;
  std::map<std::string, double> restored;  // The share of its weight that each is to have.
  // Set when servers would be failed, but too many look dead for the check to be believed.
  std::optional<std::string> distrust;

  [[nodiscard]] bool empty() const { return failed.empty() && restored.empty(); }
};

class HealthMonitor {
 public:
  explicit HealthMonitor(const HealthSettings& settings) : settings_(settings) {}

  // Starts to follow the table's watched servers, and forgets all others.
  void watch(const Table& table, Timestamp now);
  // `fault` is empty for a pass.
  void record(const std::string& name, std::string fault);

  // Whether some server has begun to fail, so that more results are wanted soon.
  [[nodiscard]] bool is_deciding() const;
  [[nodiscard]] const std::string& last_fault(const std::string& name) const;

  // Both take the table that watch() was last given.
  [[nodiscard]] HealthChanges decide(const Table& table, Timestamp now) const;
  void apply(const HealthChanges& changes, Table& table, const Clock& clock);

 private:
  struct History {
    IpAddress address;
    HoldDown back_off;  // Its clock is `probes`.
    Timestamp last_restored;
    bool is_out = false;
    HoldDown::Time probes{};
    std::uint32_t failures = 0;  // In a row.
    std::string last_fault{};
  };

  [[nodiscard]] std::optional<double> next_share(const Server& server, Timestamp now) const;

  HealthSettings settings_;
  std::map<std::string, History> histories_;
};

}  // namespace edgeutils::bucketctl
