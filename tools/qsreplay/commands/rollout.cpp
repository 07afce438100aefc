#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/io/path.h"
#include "common/process/stop.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/root.h"
#include "tools/qsreplay/rollout/arrival_check.h"
#include "tools/qsreplay/rollout/conductor.h"
#include "tools/qsreplay/store/names.h"

namespace edgeutils::qsreplay {
namespace {

std::vector<std::string> parse_stages(std::string_view list) {
  std::vector<std::string> stages;
  std::uint64_t last_share = 0;
  for (const std::string_view piece : split(list, ',')) {
    const std::string_view stage = trim(piece);
    if (is_share(stage)) {
      const auto percent = parse_unsigned(stage.substr(0, stage.size() - 1), "--stages", 1, 100);
      forbid(percent <= std::exchange(last_share, percent), "--stages", "the shares must grow",
             "each includes those before it, as in canary,10%,50%,all");
    } else {
      check_name(stage, "--stages");
    }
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
  plan.tolerate = options.tolerate.value_or(plan.tolerate);
  forbid(!options.nats.url && (plan.tolerate != 0 || std::ranges::any_of(plan.stages, is_share)),
         "rollout", "shares and --tolerate need the reports of a fleet", "give --nats URL");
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

RolloutState unfinished_rollout(std::vector<RolloutState> states, const Options& options) {
  std::erase_if(states, [&](const auto& state) {
    return options.key && state.key != options.key &&
           (state.directory.empty() || state.directory != options.directory_prefix());
  });
  if (states.size() == 1) return states.front();
  if (!states.empty()) {
    throw Error({}, "several keys are being rolled out", "name one; 'qsreplay status' lists them");
  }
  throw Refusal(
      {}, (options.key ? quote(*options.key) + " is not" : "nothing is") + " being rolled out",
      "see 'qsreplay log' for how the last rollout ended");
}

Digest approval_digest(const RolloutState& state) {
  return digest_of({"qsreplay commands", state.key, bytes_of(state.digest),
                    join(state.plan.stages, ","), state.plan.health, state.plan.ready});
}

// The key that stands for whoever runs this command; none in an unsigned fleet.
std::optional<SigningKey> writer_key(Root& root, const Options& options) {
  if (auto key = options.read_signing_key()) return key;
  return root.store() != nullptr ? root_key(View(*root.store())) : std::nullopt;
}

// Any writer of the key could have stored these commands, and they would run in this user's shell.
void require_own_commands(const RolloutState& state, const std::optional<SigningKey>& key,
                          const Options& options) {
  if (key && is_signed_by(key->public_key(), approval_digest(state), state.approval)) return;
  std::ignore = parse_stages(join(state.plan.stages, ","));
  const bool lacks_health = !options.health;
  if (!lacks_health && (options.ready || state.plan.ready.empty())) return;
  throw Refusal({},
                fmt::format("another writer stored the command {}",
                            quote(lacks_health ? state.plan.health : state.plan.ready)),
                fmt::format("it was not run; give {} again yourself, or use --abort",
                            lacks_health ? "--health" : "--ready"));
}

RolloutState new_rollout(const Options& options) {
  using std::chrono::seconds;
  forbid(!options.stages, "--stages", "a rollout needs stages, such as canary,all",
         "give --stages; 'qsreplay status --fleet' shows the cohorts");
  forbid(options.dir && options.value, "--dir", "it cannot go with VALUE", "leave one of them out");
  forbid(options.prune && !options.dir, "--prune", "it needs --dir", "add --dir DIR");
  RolloutState state;
  state.key = options.checked_key();
  if (options.dir) state.key = state.directory = options.directory_prefix();
  if (options.value &&
      (state.key.ends_with('/') ? is_directory(*options.value)
                                : options.value->ends_with('/') && is_directory(state.key))) {
    warn({}, "the value is the text " + quote(*options.value),
         "to roll out a directory, give PREFIX --dir DIR");
  }
  state.plan = amended_plan(
      {parse_stages(options.stages.value_or("")), "", "", seconds(30), seconds(1), seconds(60)},
      options);
  return state;
}

Sequence conduct(const Options& options, Root& root, bool is_signed, RolloutState state,
                 std::string value) {
  ArrivalCheck arrivals =
      root.connection() == nullptr
          ? ArrivalCheck(*root.store())
          : ArrivalCheck(Roster(*root.connection(),
                                is_signed ? std::optional(root.keyring()) : std::nullopt));
  catch_stop_signals();
  Conductor conductor({[&](const Request& request) { return root.ask(request); },
                       [&](const Stage& stage) { return arrivals.ask(stage); },
                       [&](const Stage& stage, unsigned percent) {
                         return choose_share(arrivals.members(), stage, percent);
                       }},
                      options.authored_intent(), std::move(state));
  if (options.abort) return conductor.abort();
  return options.resume ? conductor.resume() : conductor.start(std::move(value), options.prune);
}

}  // namespace

Exit run_rollout(const Options& options) {
  const bool is_new = !options.resume && !options.abort;
  forbid(options.resume && options.abort, "--abort", "it cannot go with --resume",
         "leave one of them out");
  forbid(!is_new && (options.value || options.stages || options.dir || options.prune), "rollout",
         "the value and the stages of a rollout cannot change once it has begun",
         "leave them out, or --abort it and start another");
  RolloutState state = is_new ? new_rollout(options) : RolloutState{};

  Root root(options);
  if (!options.db.empty()) root.prefer(options.db);
  std::string value;
  if (is_new)
    value = options.dir ? pack_directory(*options.dir, state.directory) : options.read_value();
  // With no root, this fails at once, where a step would be tried again.
  const Reply present = root.ask({.kind = Request::Kind::list_rollouts});
  const auto key = writer_key(root, options);
  if (is_new) {
    state.digest = hash_of(value);
  } else {
    state = unfinished_rollout(present.rollouts, options);
  }
  if (options.resume) {
    if (present.is_signed || key) require_own_commands(state, key, options);
    state.plan = amended_plan(state.plan, options);
    note(fmt::format("resuming {} with the health command: {}", quote(state.key),
                     state.plan.health));
  }
  if (key && !options.abort) state.approval = key->sign(approval_digest(state));
  out::print("{}\n", conduct(options, root, present.is_signed, std::move(state), std::move(value)));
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
