#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/qsreplay/rollout/verdict.h"
#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {

// How a conductor reaches the root and the fleet.
struct RolloutLinks {
  std::function<Reply(const Request&)> root;
  // From the copies' own reports. Piped replicas make none; the plan's ready command speaks for
  // them.
  std::function<Verdict(const Stage&)> arrival;
  std::function<std::vector<std::string>(const Stage&, unsigned percent)> choose_share;
};

// Leads one rollout through its stages. Every step is in the log before it has any effect, so a
// conductor can die anywhere and another go on.
class Conductor {
 public:
  Conductor(RolloutLinks links, Intent intent, RolloutState state);

  // Both return the final sequence, or roll back and throw Refusal.
  Sequence start(std::string value, bool prune);  // For a directory, `value` is its packed files.
  Sequence resume();
  Sequence abort();

 private:
  Sequence run(bool repeat_current);
  void run_stage();
  void await(const std::function<Verdict()>& ask);
  void soak();
  void widen_share();
  Verdict tolerating(const std::function<Verdict()>& ask, bool is_overdue);
  void check_still_ours();
  [[nodiscard]] Verdict ask_ready_command() const;
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> environment() const;

  Reply step(Request::Kind kind, const std::string& message, std::string value = {},
             bool prune = false);
  Sequence withdraw(const std::string& reason);

  RolloutLinks links_;
  Intent intent_;
  RolloutState state_;
  Stage stage_;
};

}  // namespace edgeutils::qsreplay
