#include "tools/qsreplay/rollout/verdict.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/store/rollout_state.h"

namespace edgeutils::qsreplay {
namespace {

bool is_in_cohort(const Member& member, const std::string& cohort) {
  return cohort == kEveryCohort || member.cohort == cohort;
}

bool overrides_key(const Member& member, const std::string& key) {
  return std::any_of(member.uptakes.begin(), member.uptakes.end(), [&](const Uptake& uptake) {
    return selects(key, uptake.key) && uptake.state == Uptake::State::overridden;
  });
}

Verdict judge_member(const Member& member, const Stage& stage, Micros now) {
  using State = Verdict::State;
  if (member.diverged) return {State::failed, member.problem};
  if (member.id != stage.id) return {State::failed, "it holds another database"};
  if (now - member.heard > kSilence) return {State::failed, "it has fallen silent"};
  Verdict verdict = judge_copy(member, stage.key, stage.sequence);
  if (verdict.state == State::ready && member.heard < stage.heard_since) {
    return {State::waiting, "it has not reported since the soak"};
  }
  return verdict;
}

}  // namespace

bool Stage::includes(const Member& member) const {
  return std::ranges::find(hosts, member.name) != hosts.end() ||
         std::any_of(cohorts.begin(), cohorts.end(),
                     [&](const std::string& cohort) { return is_in_cohort(member, cohort); });
}

std::string Stage::excuse_for(const Member& member) const {
  if (!member.doubt.empty()) return member.doubt;
  if (member.heard < began - kSilence) return "it is silent";
  // A follower that stops because it has diverged has failed, which is no excuse.
  if (member.stopped && !member.diverged) return "it is stopped";
  if (overrides_key(member, key)) return "the key is overridden there";
  if (!(selects_many(key) ? keeps_any(member.only, key) : is_kept(member.only, key)))
    return "it does not keep the key";
  return "";
}

Verdict judge_copy(const Member& member, std::string_view key, Sequence sequence) {
  using State = Verdict::State;
  if (member.last.sequence < sequence) {
    return {State::waiting,
            fmt::format("it is at sequence {}, not {}{}{}", member.last.sequence, sequence,
                        member.problem.empty() ? "" : ": ", member.problem)};
  }
  Verdict verdict;
  for (const Uptake& uptake : member.uptakes) {
    if (!selects(key, uptake.key) && !selects(uptake.key, key)) continue;
    if (uptake.state == Uptake::State::failed) return {State::failed, uptake.detail};
    if (uptake.state == Uptake::State::waiting) verdict = {State::waiting, uptake.detail};
  }
  return verdict;
}

Verdict judge_fleet(const std::vector<Member>& members, const Stage& stage, Micros now) {
  Verdict worst;
  bool cohort_is_heard = stage.withdrawn;
  bool cohort_has_failure = false;
  for (const Member& member : members) {
    if (!stage.includes(member) || !stage.excuse_for(member).empty()) continue;
    const std::string& cohort = stage.cohorts.back();
    const bool has_turn =
        member.role == Role::replica && (is_share(cohort) || is_in_cohort(member, cohort));
    const bool is_tolerated = stage.tolerated.contains(member.name);
    if (has_turn) (is_tolerated ? cohort_has_failure : cohort_is_heard) = true;
    if (is_tolerated) continue;
    const Verdict verdict = judge_member(member, stage, now);
    if (verdict.state > worst.state) {
      worst = {verdict.state, fmt::format("{}: {}", printable(member.name), verdict.detail),
               member.name};
    }
  }
  if (cohort_is_heard || worst.state == Verdict::State::failed) return worst;
  if (cohort_has_failure) return {Verdict::State::failed, "every replica of the cohort has failed"};
  return {Verdict::State::waiting, "the cohort is silent: no replica in it can take the value"};
}

std::vector<std::string> choose_share(const std::vector<Member>& members, const Stage& stage,
                                      unsigned percent) {
  std::vector<std::string> candidates;
  std::size_t reached = 0;
  for (const Member& member : members) {
    if (member.role != Role::replica || !stage.excuse_for(member).empty()) continue;
    if (stage.includes(member)) {
      ++reached;
    } else if (member.knows_shares) {
      candidates.push_back(member.name);
    }
  }
  const std::size_t share = ((reached + candidates.size()) * percent + 99) / 100;
  std::ranges::sort(candidates, {},
                    [&](const std::string& name) { return hash_of(stage.key + name); });
  candidates.resize(std::min(candidates.size(), share > reached ? share - reached : 1));
  return candidates;
}

}  // namespace edgeutils::qsreplay
