#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/expr/value.h"
#include "common/rules/packet_subject.h"
#include "common/rules/ruleset.h"
#include "tools/rulecheck/replay/rate_limiter.h"
#include "tools/rulecheck/replay/replay_clock.h"
#include "tools/rulecheck/replay/rule_index.h"

namespace edgeutils::rulecheck {

enum class Verdict : std::uint8_t { pass, block, challenge, respond };
std::string_view to_string(Verdict verdict);

struct RuleTally {
  const rules::Ruleset* ruleset;
  const rules::Rule* rule;
  std::string untested;       // What it needs and the traffic lacks. Such a rule matches nothing.
  std::uint64_t matches = 0;  // This counts those that an earlier rule took, too.
  std::uint64_t acted = 0;
  std::uint64_t last_match = 0;   // The number of the last run that it matched.
  std::vector<Duration> timings;  // Only a few evaluations are timed.
};

struct Outcome {
  Verdict verdict = Verdict::pass;
  const rules::Rule* rule = nullptr;        // The rule that decided; null for a pass.
  const rules::Ruleset* ruleset = nullptr;  // The ruleset that holds the rule.
};

// Runs rulesets as an edge would: by phase and then by name, except those that others execute.
// The rulesets must outlive it.
class Engine {
 public:
  explicit Engine(const std::vector<rules::Ruleset>& rulesets);

  // `lacking` says what of an expression the traffic does not have, or gives "".
  void mark_untested(const std::function<std::string(const expr::Node&)>& lacking, bool has_clock,
                     bool of_packets);

  // `packet` is `subject` itself if that is a packet, and else null.
  Outcome run(expr::Subject& subject, rules::PacketSubject* packet, Timestamp time);

  // Starts the clock and the rate limits afresh, for traffic from another time.
  void reset_clock();
  // Counts the runs since then whose time was more than a rate limit's period behind the latest.
  [[nodiscard]] std::uint64_t out_of_order() const { return out_of_order_; }

  // There is one for each enabled rule, in the order given.
  [[nodiscard]] const std::vector<RuleTally>& tallies() const { return tallies_; }
  // The places in tallies() of the rules that the last run matched.
  [[nodiscard]] const std::vector<std::size_t>& matched() const { return matched_; }

 private:
  struct Group {
    const rules::Ruleset* ruleset;
    std::size_t first;  // Its rules are tallies_[first, end).
    std::size_t end;
    std::uint64_t last_run = 0;  // A ruleset sees a request once, however many rules execute it.
  };

  void match_all(expr::Subject& subject, rules::PacketSubject* packet);
  const std::vector<std::size_t>& candidates(expr::Subject& subject);
  Outcome run_group(Group& group, expr::Subject& subject);
  bool applies(std::size_t index, expr::Subject& subject);
  Outcome execute(const rules::Rule& rule, expr::Subject& subject);
  [[nodiscard]] bool is_skipped(const rules::Ruleset& ruleset, const rules::Rule* rule) const;

  std::vector<RuleTally> tallies_;
  std::vector<std::optional<RateLimiter>> limiters_;
  std::optional<RuleIndex> index_;
  std::vector<std::size_t> every_rule_;
  std::vector<std::size_t> matched_;
  std::vector<std::size_t>
      active_;  // Those that matched, and those that count what they do not match.
  std::vector<Group> groups_;
  std::unordered_map<std::string_view, std::size_t> group_named_;
  std::vector<std::size_t> entry_points_;
  // The parameters of each skip rule that this run has met, with its ruleset.
  std::vector<std::pair<const rules::Ruleset*, const document::Value*>> skips_;
  bool of_packets_ = false;
  Outcome challenge_;  // The first that this packet has met.
  std::string key_;
  ReplayClock clock_;
  Duration shortest_period_ = Duration::max();
  std::uint64_t out_of_order_ = 0;
  std::uint64_t runs_ = 0;
  std::size_t executing_ = 0;
};

}  // namespace edgeutils::rulecheck
