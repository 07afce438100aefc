#include "tools/qsreplay/watch/executor.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/process/process.h"

namespace edgeutils::qsreplay {

void Executor::deliver(Sequence sequence, const Hash& fingerprint,
                       const std::function<std::string()>& act) {
  Hook& hook = record_.hook();
  hook.sequence = sequence;
  hook.digest = fingerprint;
  hook.detail.clear();
  record(HookState::running);
  hook.detail = act();
  record(hook.detail.empty() ? HookState::succeeded : HookState::failed);
}

void Executor::rest(Sequence sequence) {
  record_.hook().sequence = sequence;
  record_.hook().detail.clear();
  record(HookState::idle);
}

HookState Executor::stop() {
  record_.hook().stopped = true;
  record(record_.hook().state);
  return record_.hook().state;
}

// A full disk must not keep a value from being delivered.
void Executor::record(HookState state) {
  record_.hook().state = state;
  try {
    record_.save();
  } catch (const Error& error) {
    warn(error.where(), "cannot record the command's result: " + error.cause());
  }
}

std::string Executor::run(const std::string& command, Sequence sequence,
                          std::string_view input) const {
  const std::string& key = record_.hook().key;
  const Ending ending = run_process({.argv = shell_argv(command),
                                     .environment = {{"QSREPLAY_KEY", key},
                                                     {"QSREPLAY_SEQ", std::to_string(sequence)}},
                                     .in = input,
                                     .timeout = timeout_,
                                     .let_finish = true})
                            .ending;
  if (ending.ok()) return {};
  warn({}, fmt::format("{} {} on sequence {} of {}", quote(command), ending.describe(), sequence,
                       quote(key)));
  return ending.describe();
}

}  // namespace edgeutils::qsreplay
