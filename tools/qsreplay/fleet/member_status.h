#pragma once

#include <cstdint>
#include <string>

#include "tools/qsreplay/fleet/member.h"

namespace edgeutils::qsreplay {

// The end of the root's log, as far as it is known.
struct RootPosition {
  std::string id;
  Sequence sequence = 0;
  std::string hash;
};

// How a member compares with the root.
struct MemberStatus {
  enum class State : std::uint8_t { current, behind, stopped, silent, diverged, unproven };
  State state = State::current;
  std::uint64_t lag = 0;
};
[[nodiscard]] const char* name_of(MemberStatus::State state);

// A member that lags is checked when it next takes a change, and then reports the result itself.
[[nodiscard]] MemberStatus status_of(const Member& member, const RootPosition& root, Micros now);

}  // namespace edgeutils::qsreplay
