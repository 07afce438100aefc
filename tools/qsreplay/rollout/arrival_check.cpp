#include "tools/qsreplay/rollout/arrival_check.h"

#include "common/io/diagnostics.h"
#include "tools/qsreplay/store/clock.h"

namespace edgeutils::qsreplay {

std::vector<Member> ArrivalCheck::members() {
  if (!roster_) return {describe_member(View(*store_), "the root")};
  roster_->refresh();
  return roster_->members();
}

Verdict ArrivalCheck::ask(const Stage& stage) {
  const std::vector<Member> all = members();
  if (!roster_) {
    return stage.includes(all.front()) ? judge_copy(all.front(), stage.key, stage.sequence)
                                       : Verdict{};
  }
  for (const Member& member : all) {
    const std::string excuse = stage.excuse_for(member);
    if ((stage.includes(member) || !member.doubt.empty()) && !excuse.empty() &&
        passed_over_.insert(member.name).second) {
      warn({}, "not waiting for " + member.name + ": " + excuse,
           member.doubt.empty()
               ? ""
               : "see 'qsreplay grant --follow' and 'qsreplay follow --signing-key'");
    }
  }
  return judge_fleet(all, stage, now_micros());
}

}  // namespace edgeutils::qsreplay
