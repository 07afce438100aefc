#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a scan found, in terms that suit packets and requests alike.
namespace edgeutils::fpscan {

inline constexpr std::size_t kTimelineSteps = 96;
inline constexpr std::size_t kTopSources = 10;

struct RateLimit {
  std::string characteristic;  // Such as "ip.src".
  std::uint64_t count = 0;     // Per period.
  std::uint64_t period_seconds = 1;
};

// The next of 10, 20, 50, 100, 200 and so on, so that a limit does not change with every estimate.
std::uint64_t round_limit(double count);

// The users of the attacked service that a rule was checked against.
struct Clients {
  [[nodiscard]] double share_hit() const { return seen == 0 ? 0 : static_cast<double>(hit) / seen; }

  std::size_t seen = 0;
  std::size_t hit = 0;
};

struct Evidence {
  double count = 0;  // Of packets or requests.
  double bytes = 0;
  double seconds = 0;
  double peak = 0;   // The count of the busiest second.
  double share = 0;  // Of all that was read.
  double sources = 0;
  Clients clients;
  bool estimated = false;  // From a sample.
};

struct SourceCount {
  std::string address;
  double count = 0;
};

// One vector and its rule.
struct Finding {
  [[nodiscard]] bool is_block() const { return !challenges && !limit; }

  std::string id;
  std::string name;    // Such as "SNMP reflection".
  std::string victim;  // May be empty.
  std::string expression;
  bool challenges = false;
  std::optional<RateLimit> limit;
  std::string reason;  // Why the traffic cannot simply be blocked.
  Evidence evidence;
  std::vector<double> timeline;  // Counts in kTimelineSteps equal parts of the report's time.
  std::vector<SourceCount> top_sources;
};

// "snmp-reflection-5d41402a": the same for the same name and expression.
std::string finding_id(std::string_view name, std::string_view expression);

struct Report {
  std::string unit = "packet";  // Or "request".
  std::string input;            // What was read, for a title.
  std::int64_t start_ns = 0;
  double seconds = 0;
  std::vector<Finding> findings;
  std::vector<std::string> left_out;   // What looks like a flood but got no rule, and why.
  std::vector<double> other_timeline;  // What no finding covers.
  std::string summary;                 // One line: how much was read, and what was not understood.
  std::vector<std::string> allow_filters;  // In tcpdump's syntax: traffic that no rule may match.
  std::vector<std::string> next_commands;  // For a terminal; each "COMMAND  # purpose".
};

}  // namespace edgeutils::fpscan
