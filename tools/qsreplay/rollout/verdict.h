#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/fleet/member.h"

namespace edgeutils::qsreplay {

// Whether a value has arrived and been acted on. The states are ordered from best to worst.
struct Verdict {
  enum class State : std::uint8_t { ready, waiting, failed };
  State state = State::ready;
  std::string detail{};
  std::string host{};  // The member that is at fault, if it is one member.
};

// What one stage of a rollout asks of the fleet.
struct Stage {
  std::string key;                   // Or the prefix of a directory.
  std::vector<std::string> cohorts;  // Those that read the value; the last has its turn now.
  Hash id{};
  Sequence sequence = 0;             // The change that gave it that turn.
  Micros began = 0;                  // A replica that was already silent by then is not waited for.
  Micros heard_since = 0;            // Reports older than this do not count.
  bool withdrawn = false;            // The question is whether the old value is back.
  std::vector<std::string> hosts{};  // The replicas that shares have reached.
  std::set<std::string> tolerated{};  // Those that have failed, and no longer count.

  [[nodiscard]] bool includes(const Member& member) const;
  // Why a member cannot be waited for; empty if it can.
  [[nodiscard]] std::string excuse_for(const Member& member) const;
};

// For every key, if `key` is empty. A key that is overridden there is not waited for.
[[nodiscard]] Verdict judge_copy(const Member& member, std::string_view key, Sequence sequence);
[[nodiscard]] Verdict judge_fleet(const std::vector<Member>& members, const Stage& stage,
                                  Micros now);

// The replicas to add so that the stage reaches `percent` of those that can take the value. That is
// at least one, if any is left. The order is fixed for a key, and differs between keys.
[[nodiscard]] std::vector<std::string> choose_share(const std::vector<Member>& members,
                                                    const Stage& stage, unsigned percent);

}  // namespace edgeutils::qsreplay
