#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "common/rules/ruleset.h"
#include "common/time/timestamp.h"

namespace edgeutils::rulecheck {

// One rule's rate limit, as an exact sliding window. It keeps only the clients of one period.
class RateLimiter {
 public:
  explicit RateLimiter(const rules::RateLimit& limit) : limit_(&limit) {}

  // Says whether the rule acts on this request. `matches` is the result of its expression, and
  // `counts` that of its counting expression. A request that the rule acts on is not counted. `now`
  // must never go back.
  bool exceeded(const std::string& key, Timestamp now, bool matches, bool counts);

 private:
  struct Client {
    std::vector<Timestamp> counted;  // A ring of the last requests_per_period.
    std::size_t oldest = 0;
    Timestamp last{};
    Timestamp mitigated_until{};
  };

  void forget_idle(Timestamp now);

  const rules::RateLimit* limit_;
  std::unordered_map<std::string, Client> clients_;
  std::size_t tidy_at_ = 4096;
};

}  // namespace edgeutils::rulecheck
