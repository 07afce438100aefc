#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/report/findings.h"
#include "common/rules/read.h"
#include "tools/rulecheck/replay/engine.h"
#include "tools/rulecheck/replay/options.h"

namespace edgeutils::rulecheck {

inline constexpr std::size_t kMaxListedChanges = 10'000;

// A log line, or a packet with its number in the capture as the line.
struct TrafficSample {
  Location where;
  std::string text;
};

struct VerdictChange {
  TrafficSample sample;
  Outcome before;
  Outcome after;
};

// Points into the rulesets that were replayed.
struct ReplayResult {
  std::string unit;  // "request" or "packet"
  std::uint64_t total = 0;
  std::uint64_t malformed = 0;
  std::array<std::uint64_t, 4> verdicts{};  // By Verdict.
  std::vector<RuleTally> rules;
  std::vector<std::vector<TrafficSample>> samples;  // By rule.
  std::optional<std::uint64_t> changed;             // If there were previous rulesets.
  std::vector<VerdictChange> changes;

  [[nodiscard]] std::uint64_t count(Verdict verdict) const {
    return verdicts[static_cast<std::size_t>(verdict)];
  }
  [[nodiscard]] double share(std::uint64_t part) const {
    return static_cast<double>(part) / static_cast<double>(total);
  }
};

// Each file runs on its own clock, so their order does not matter. Throws if one is neither an
// access log nor a capture, is not of the same kind as the others, or holds no traffic.
ReplayResult replay(const std::vector<rules::Ruleset>& rulesets,
                    const std::vector<rules::Ruleset>* previous, const ReplayOptions& options);

// Untested rules, and more blocked than --max-blocked.
void add_replay_findings(const ReplayResult& result, const ReplayOptions& options,
                         const rules::FindingSink& sink);
// As a table or as JSON Lines; SARIF and GitHub's format have no place for it.
void print_replay(const ReplayResult& result, FindingFormat format);

}  // namespace edgeutils::rulecheck
