#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/process/stop.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/root.h"
#include "tools/qsreplay/fleet/roster.h"
#include "tools/qsreplay/rollout/conductor.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/names.h"

namespace edgeutils::qsreplay {
namespace {

std::vector<std::string> parse_stages(std::string_view list) {
  std::vector<std::string> stages;
  for (const std::string_view piece : split(list, ',')) {
    const std::string_view stage = trim(piece);
    check_name(stage, "--stages");
    forbid(std::count(stages.begin(), stages.end(), stage) != 0, "--stages",
           "a cohort is named twice", "name each once");
    forbid(!stages.empty() && stages.back() == kEveryCohort, "--stages", "'all' must come last",
           "write it as canary,all");
    stages.emplace_back(stage);
  }
  return stages;
}

// `plan`, with whatever the command line says instead.
Plan amended_plan(Plan plan, const Options& options) {
  plan.health = options.health.value_or(plan.health);
  plan.ready = options.ready.value_or(plan.ready);
  plan.soak = options.soak.value_or(plan.soak);
  plan.interval = options.interval.value_or(plan.interval);
  plan.timeout = options.timeout.value_or(plan.timeout);
  if (trim(plan.health).empty()) {
    throw Error("--health", "a rollout needs a health command",
                "give one that fails when the cohort $QSREPLAY_COHORT is unwell");
  }
  forbid(plan.timeout == Duration{} || plan.interval == Duration{}, "rollout",
         "--timeout and --interval must be more than 0", "give a duration such as 1s");
  if (!options.nats.url && trim(plan.ready).empty() && plan.stages.front() != kEveryCohort) {
    throw Error({}, "nothing can tell whether the value has reached a cohort",
                "give --nats URL; or, for piped replicas, --ready "
                "'ssh HOST qsreplay ready $QSREPLAY_SEQ'");
  }
  return plan;
}

RolloutState unfinished_rollout(Root& root, const Options& options) {
  std::vector<RolloutState> states = root.ask({.kind = Request::Kind::list_rollouts}).rollouts;
  std::erase_if(states, [&](const auto& state) { return options.key && state.key != options.key; });
  if (states.size() == 1) return states.front();
  if (!states.empty()) {
    throw Error({}, "several keys are being rolled out", "name one; 'qsreplay status' lists them");
  }
  throw Refusal(
      {}, (options.key ? quote(*options.key) + " is not" : "nothing is") + " being rolled out",
      "see 'qsreplay log' for how the last rollout ended");
}

// Hears the fleet's reports; or, without a fleet, looks at the root's own watchers.
class Witness {
 public:
  explicit Witness(Root& root) : store_(root.store()) {
    if (root.connection() != nullptr) roster_.emplace(*root.connection());
  }

  Verdict ask(const Stage& stage) {
    if (!roster_) {
      const Member self = describe_member(View(*store_), "the root");
      return stage.includes(self) ? judge_copy(self, stage.key, stage.sequence) : Verdict{};
    }
    roster_->refresh();
    const std::vector<Member> members = roster_->members();
    for (const Member& member : members) {
      if (stage.includes(member) && !stage.waits_for(member) &&
          passed_over_.insert(member.name).second) {
        warn({}, "not waiting for " + member.name + ", which is stopped, silent or overridden");
      }
    }
    return judge_fleet(members, stage, now_micros());
  }

 private:
  Store* store_;
  std::optional<Roster> roster_;
  std::set<std::string> passed_over_;
};

Sequence conduct(const Options& options, Root& root, RolloutState state, std::string value) {
  Witness witness(root);
  catch_stop_signals();
  Conductor conductor({[&](const Request& request) { return root.ask(request); },
                       [&](const Stage& stage) { return witness.ask(stage); }},
                      options.signed_intent(), std::move(state));
  if (options.abort) return conductor.abort();
  return options.resume ? conductor.resume() : conductor.start(std::move(value));
}

}  // namespace

Exit run_rollout(const Options& options) {
  using std::chrono::seconds;
  const bool is_new = !options.resume && !options.abort;
  forbid(options.resume && options.abort, "--abort", "it cannot go with --resume",
         "leave one of them out");
  forbid(!is_new && (options.value || options.stages), "rollout",
         "the value and the stages of a rollout cannot change once it has begun",
         "leave them out, or --abort it and start another");
  forbid(is_new && !options.stages, "--stages", "a rollout needs stages, such as canary,all",
         "give --stages; 'qsreplay status --fleet' shows the cohorts");
  RolloutState state;
  if (is_new) {
    state.key = options.checked_key();
    state.plan = amended_plan(
        {parse_stages(options.stages.value_or("")), "", "", seconds(30), seconds(1), seconds(60)},
        options);
  }

  Root root(options);
  if (!options.db.empty()) root.prefer(options.db);
  std::string value;
  if (is_new) {
    value = options.read_value();
    root.ask({.kind = Request::Kind::list_rollouts});  // With no root, fail now and do not retry.
  } else {
    state = unfinished_rollout(root, options);
  }
  if (options.resume) {
    state.plan = amended_plan(state.plan, options);
    note(fmt::format("resuming {} with the health command: {}", quote(state.key),
                     state.plan.health));
  }
  out::print("{}\n", conduct(options, root, std::move(state), std::move(value)));
  return Exit::ok;
}

Exit run_ready(const Options& options) {
  Verdict verdict{Verdict::State::waiting, "there is no store yet"};
  if (Store::exists(options.directory())) {
    Store store(options.directory(), Access::read);
    verdict =
        judge_copy(describe_member(View(store), ""), options.checked_prefix(), options.sequence);
  }
  if (verdict.state == Verdict::State::ready) {
    out::line("ready");
    return Exit::ok;
  }
  out::print("{}: {}\n", verdict.state == Verdict::State::failed ? "failed" : "waiting",
             printable(verdict.detail));
  return Exit::finding;
}

}  // namespace edgeutils::qsreplay
