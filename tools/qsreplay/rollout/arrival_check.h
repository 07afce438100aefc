#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/qsreplay/fleet/roster.h"
#include "tools/qsreplay/rollout/verdict.h"

namespace edgeutils::qsreplay {

// Judges a stage by the fleet's reports, or without a fleet by the root's own watchers.
class ArrivalCheck {
 public:
  explicit ArrivalCheck(Store& root) : store_(&root) {}
  explicit ArrivalCheck(Roster roster) : roster_(std::move(roster)) {}

  [[nodiscard]] Verdict ask(const Stage& stage);  // Names, once, each member that it passes over.
  [[nodiscard]] std::vector<Member> members();

 private:
  Store* store_ = nullptr;
  std::optional<Roster> roster_;
  std::set<std::string> passed_over_;
};

}  // namespace edgeutils::qsreplay
