#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/trust/grants.h"
#include "tools/qsreplay/watch/hooks.h"

namespace edgeutils::qsreplay {

inline constexpr Duration kReportInterval = std::chrono::seconds(1);
// Longer than a NATS cluster takes to choose a new leader.
inline constexpr Micros kSilence = 15'000'000;

// What the root and each follower say about themselves.
struct Member {
  std::string name;
  std::string cohort;
  Role role = Role::replica;
  Hash id{};
  Position last;
  std::vector<Uptake> uptakes;
  bool stopped = false;
  bool diverged = false;
  std::string problem;  // Why it cannot follow.

  // The first release sends none of these, and cannot be chosen for a share.
  bool knows_shares = false;
  bool has_signed_log = false;
  std::vector<std::string> only{};
  std::string refusal{};  // What it has lately refused.

  // These are not sent.
  Micros heard = 0;
  std::string doubt{};  // In a signed fleet, why the report proves nothing.
  bool uses_granted_name = false;
};

[[nodiscard]] Member describe_member(const View& view, std::string name);
[[nodiscard]] std::string encode(const Member& member);
[[nodiscard]] std::string sign_report(std::string report, std::string_view subject,
                                      const SigningKey& key, Micros now);
// With a keyring, it also checks the report's signature, name, role and cohort. `heard` is the
// earlier of `arrived` and the time in a good signature, so that a replayed report is an old one.
[[nodiscard]] Member read_report(std::string_view bytes, std::string_view subject, Micros arrived,
                                 const std::optional<Keyring>& keyring);

// The host's name and a checksum of the store's path, which tell apart two replicas on one host.
[[nodiscard]] std::string default_member_name(const std::string& directory);

}  // namespace edgeutils::qsreplay
