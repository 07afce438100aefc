// The addresses in an access log that send nothing but a flood. Refusing their requests one by one
// can cost as much as serving them, so they are for a packet filter.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/expr/tree.h"
#include "common/http/request.h"
#include "common/rules/request_subject.h"
#include "common/time/hold.h"
#include "tools/fpscan/report/finding.h"

namespace edgeutils::fpscan {

// A request belongs to a flood if a rule blocks it, or if its client cancelled it. All times are on
// one clock of the caller's.
class FloodSources {
 public:
  explicit FloodSources(Duration hold) : hold_(hold) {}

  // The request rules that are in force from `now` on.
  void set_rules(const std::vector<Finding>& findings, Duration now);
  // The client of a request that `is_allowed` is never blocked.
  void add(const http::Request& request, bool is_allowed, Duration now);
  // Lets go of addresses that have long been quiet. Without it, the whole log counts.
  void forget(Duration now);
  // One packet rule, or none.
  [[nodiscard]] std::vector<Finding> findings(Duration now) const;

 private:
  struct Source {
    Duration first_seen{};
    Duration last_seen{};
    Duration run_began{};
    std::uint32_t run = 0;  // Its flood requests since `run_began`.
    double flood_requests = 0;
    // Of a request that was no flood's. The same request may be cancelled the next time.
    std::optional<std::uint64_t> other_request;
    std::uint64_t flood_request = 0;
    bool is_shared = false;  // It has sent different requests that are no flood's.
    bool is_spared = false;  // It is a proxy, or allowed.
    HoldDown blocked;
  };

  bool is_flood(const http::Request& request);

  Duration hold_;
  std::map<std::string, expr::Node> rules_;  // By their text.
  rules::RequestSubject subject_;
  std::map<IpAddress, Source> sources_;
};

}  // namespace edgeutils::fpscan
