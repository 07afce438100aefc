#include "tools/qsreplay/fleet/member_status.h"

namespace edgeutils::qsreplay {

const char* name_of(MemberStatus::State state) {
  constexpr std::array kNames{"current", "behind", "stopped", "silent", "diverged", "unproven"};
  return kNames.at(static_cast<std::size_t>(state));
}

MemberStatus status_of(const Member& member, const RootPosition& root, Micros now) {
  using State = MemberStatus::State;
  const Sequence sequence = member.last.sequence;
  const std::uint64_t lag = sequence < root.sequence ? root.sequence - sequence : 0;
  if (!member.doubt.empty() && member.uses_granted_name) return {State::unproven, lag};
  if (member.diverged || hex(member.id) != root.id || sequence > root.sequence ||
      (sequence == root.sequence && hex(member.last.hash) != root.hash)) {
    return {State::diverged, lag};
  }
  if (member.stopped) return {State::stopped, lag};
  if (now - member.heard > kSilence) return {State::silent, lag};
  return {lag == 0 ? State::current : State::behind, lag};
}

}  // namespace edgeutils::qsreplay
