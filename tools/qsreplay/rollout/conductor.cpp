#include "tools/qsreplay/rollout/conductor.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/process/process.h"
#include "common/process/stop.h"
#include "tools/qsreplay/fleet/unavailable.h"
#include "tools/qsreplay/store/clock.h"
#include "tools/qsreplay/store/names.h"
#include "tools/qsreplay/write/rollout_steps.h"

namespace edgeutils::qsreplay {
namespace {

constexpr Duration kArrivalPoll = std::chrono::milliseconds(100);
constexpr unsigned kPollsPerOwnerCheck = 10;
constexpr Duration kLeastPatience = std::chrono::seconds(30);

class StageFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void rest_or_fail(Duration duration) {
  if (stop_requested() || !sleep_unless_stopped(duration)) {
    throw StageFailure("interrupted by " + signal_name(stop_signal()));
  }
}

std::string shortened(std::string text, std::size_t limit) {
  while (limit > 0 && limit < text.size() && is_utf8_continuation(text[limit])) --limit;
  if (text.size() > limit) text.resize(limit);
  return text;
}

}  // namespace

Conductor::Conductor(RolloutLinks links, Intent intent, RolloutState state)
    : links_(std::move(links)), intent_(std::move(intent)), state_(std::move(state)) {
  state_.conductor = random_id();
  stage_.key = state_.key;
  stage_.hosts = state_.hosts;
  stage_.began = now_micros();
}

// A step may be repeated safely, so it outlasts a restart of the root or of NATS.
Reply Conductor::step(Request::Kind kind, const std::string& message, std::string value,
                      bool prune) {
  const Request request{
      .kind = kind,
      .key = state_.key,
      .value = std::move(value),
      .intent = {intent_.author, shortened(message, kMaxMessageSize), intent_.guards},
      .rollout = state_,
      .prune = prune};
  const Duration deadline = monotonic_clock() + std::max(state_.plan.timeout, kLeastPatience);
  for (Outage outage;; std::this_thread::sleep_for(kArrivalPoll)) {
    try {
      Reply reply = links_.root(request);
      for (const std::string& warning : reply.warnings) warn({}, warning);
      stage_.id = reply.id;
      return reply;
    } catch (const Unavailable& error) {
      if (monotonic_clock() < deadline && !stop_repeated()) {
        outage.endure(error);
        continue;
      }
      throw Error(error.where(), error.cause() + "; the rollout is left as it stands",
                  "when the root is back, use 'qsreplay rollout --resume' or '--abort'");
    }
  }
}

Sequence Conductor::start(std::string value, bool prune) {
  check_size("the message", intent_.message.size(), kMaxMessageSize, "--message");
  const auto kind =
      state_.directory.empty() ? Request::Kind::stage : Request::Kind::stage_directory;
  const Reply reply = step(kind, intent_.message, std::move(value), prune);
  if (reply.summary.empty()) return run(false);
  note(reply.summary);  // The directory is already what it should be.
  return reply.sequence;
}

Sequence Conductor::resume() {
  stage_.sequence = step(Request::Kind::take_over, intent_.message).sequence;
  return run(state_.reached > 0);
}

Sequence Conductor::abort() {
  step(Request::Kind::take_over, intent_.message);
  return withdraw(intent_.message.empty() ? "aborted" : "aborted: " + intent_.message);
}

Sequence Conductor::run(bool repeat_current) {
  std::string reason;
  try {
    if (repeat_current) run_stage();
    while (state_.reached < state_.plan.stages.size()) {
      rest_or_fail({});
      widen_share();
      ++state_.reached;
      stage_.sequence = step(Request::Kind::advance, intent_.message).sequence;
      run_stage();
    }
    const Sequence sequence = step(Request::Kind::finish, intent_.message).sequence;
    if (!stage_.tolerated.empty()) {
      warn({}, fmt::format("the rollout is done, but {} failed: {}",
                           plural(stage_.tolerated.size(), "host"),
                           join({stage_.tolerated.begin(), stage_.tolerated.end()}, ", ")));
    }
    return sequence;
  } catch (const StageFailure& failure) {
    reason = failure.what();
    if (state_.reached > 0) {
      reason = fmt::format("stage {}: {}", state_.plan.stages[state_.reached - 1], reason);
    }
  }
  const Sequence sequence = withdraw(reason);
  throw Refusal({}, fmt::format("the rollout of {} failed: {}", quote(state_.key), reason),
                fmt::format("every stage was rolled back at sequence {}", sequence));
}

void Conductor::widen_share() {
  const std::string& next = state_.plan.stages[state_.reached];
  if (!is_share(next)) return;
  const auto percent = to_unsigned(std::string_view(next).substr(0, next.size() - 1)).value_or(0);
  const auto added = links_.choose_share(stage_, static_cast<unsigned>(percent));
  note(fmt::format("{}: adding {}", next, added.empty() ? "no replica" : join(added, ", ")));
  state_.hosts.insert(state_.hosts.end(), added.begin(), added.end());
  stage_.hosts = state_.hosts;
}

// Asks, and leaves out hosts that have failed or are overdue for as long as the plan allows.
Verdict Conductor::tolerating(const std::function<Verdict()>& ask, bool is_overdue) {
  for (;;) {
    Verdict verdict = ask();
    if (verdict.host.empty() || (verdict.state != Verdict::State::failed && !is_overdue) ||
        stage_.tolerated.size() >= state_.plan.tolerate) {
      return verdict;
    }
    stage_.tolerated.insert(verdict.host);
    warn({}, "going on without " + verdict.detail);
  }
}

void Conductor::run_stage() try {
  const Plan& plan = state_.plan;
  stage_.cohorts.assign(plan.stages.begin(), plan.stages.begin() + state_.reached);
  stage_.heard_since = 0;
  const std::string& cohort = stage_.cohorts.back();
  const auto ask_replicas = [&] { return links_.arrival(stage_); };

  note(fmt::format("{}: shown at sequence {}; waiting for it to arrive", cohort, stage_.sequence));
  await(ask_replicas);
  if (!plan.ready.empty()) await([&] { return ask_ready_command(); });
  note(fmt::format("{}: arrived; soaking for {}", cohort, format_duration(plan.soak)));
  soak();
  // Fresh reports are needed, since a replica that died in a short soak is not yet called silent.
  ask_replicas();
  stage_.heard_since = now_micros();
  await(ask_replicas);
  note(cohort + ": healthy");
} catch (const Refusal&) {
  throw;  // The rollout is no longer ours to roll back.
} catch (const Error& error) {
  throw StageFailure(error.cause());
}

void Conductor::await(const std::function<Verdict()>& ask) {
  const Duration deadline = monotonic_clock() + state_.plan.timeout;
  for (unsigned round = 1;; ++round) {
    const bool is_overdue = monotonic_clock() >= deadline;
    const Verdict verdict = tolerating(ask, is_overdue);
    rest_or_fail({});
    if (verdict.state == Verdict::State::ready) return;
    if (verdict.state == Verdict::State::failed) throw StageFailure(verdict.detail);
    if (is_overdue) {
      throw StageFailure(fmt::format("timed out after {}: {}", format_duration(state_.plan.timeout),
                                     verdict.detail));
    }
    if (round % kPollsPerOwnerCheck == 0) check_still_ours();
    rest_or_fail(kArrivalPoll);
  }
}

// The last run of the health command starts once the soak is over.
void Conductor::soak() {
  const Plan& plan = state_.plan;
  const Duration end = monotonic_clock() + plan.soak;
  for (bool last = false; !last;) {
    const Duration started = monotonic_clock();
    last = started >= end;
    const Ending ending = run_process({.argv = shell_argv(plan.health),
                                       .environment = environment(),
                                       .out = Descriptor{STDERR_FILENO},
                                       .timeout = plan.timeout})
                              .ending;
    if (!ending.ok()) throw StageFailure("the health command " + ending.describe());
    const Duration next = last ? started : std::min(started + plan.interval, end);
    do {
      check_still_ours();
      const Verdict verdict = tolerating([&] { return links_.arrival(stage_); }, false);
      if (verdict.state == Verdict::State::failed) throw StageFailure(verdict.detail);
      rest_or_fail(std::clamp(next - monotonic_clock(), Duration{}, kReportInterval));
    } while (monotonic_clock() < next);
  }
}

void Conductor::check_still_ours() {
  std::optional<RolloutState> current;
  try {
    for (RolloutState& state : links_.root({.kind = Request::Kind::list_rollouts}).rollouts) {
      if (state.key == state_.key) current = std::move(state);
    }
  } catch (const Unavailable&) {
    return;  // The next step will fail if the rollout has changed hands.
  }
  check_conductor(current, state_);
}

std::vector<std::pair<std::string, std::string>> Conductor::environment() const {
  return {{"QSREPLAY_COHORT", stage_.cohorts.back()},
          {"QSREPLAY_HOSTS", join(stage_.hosts, " ")},
          {"QSREPLAY_KEY", state_.key},
          {"QSREPLAY_SEQ", std::to_string(stage_.sequence)}};
}

Verdict Conductor::ask_ready_command() const {
  constexpr std::size_t kKeptOutput = std::size_t{64} << 10U;
  const ProcessResult result = run_process({.argv = shell_argv(state_.plan.ready),
                                            .environment = environment(),
                                            .out = Collect{kKeptOutput},
                                            .err = Collect{kKeptOutput},
                                            .timeout = state_.plan.timeout});
  if (result.ending.ok()) return {};
  const std::string output = result.out + "\n" + result.err;
  Verdict verdict{Verdict::State::waiting, "the ready command " + result.ending.describe()};
  std::string_view said;
  for (const std::string_view line : split_lines(output)) {
    if (line.starts_with("failed: ")) {
      return {Verdict::State::failed, "the ready command says " + std::string(line)};
    }
    if (said.empty()) said = trim(line);
  }
  if (!said.empty()) verdict.detail += fmt::format(" ({})", said);
  return verdict;
}

Sequence Conductor::withdraw(const std::string& reason) {
  stage_.sequence = step(Request::Kind::fail, reason).sequence;
  if (state_.reached == 0) return stage_.sequence;

  // Wait for the old value to return, so that the next command finds it in force.
  stage_.cohorts.assign(state_.plan.stages.begin(), state_.plan.stages.begin() + state_.reached);
  stage_.withdrawn = true;
  stage_.heard_since = 0;
  const Duration deadline = monotonic_clock() + state_.plan.timeout;
  Verdict verdict = links_.arrival(stage_);
  while (verdict.state == Verdict::State::waiting && monotonic_clock() < deadline &&
         !stop_repeated()) {
    std::this_thread::sleep_for(kArrivalPoll);
    verdict = links_.arrival(stage_);
  }
  if (verdict.state != Verdict::State::ready) {
    warn({}, "the old value may not be back everywhere: " + verdict.detail,
         "see 'qsreplay status --fleet'");
  }
  return stage_.sequence;
}

}  // namespace edgeutils::qsreplay
