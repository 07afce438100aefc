#include <unistd.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/process/process.h"
#include "common/process/stop.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/store/commit_mark.h"
#include "tools/qsreplay/watch/hooks.h"
#include "tools/qsreplay/watch/watcher.h"

namespace edgeutils::qsreplay {
namespace {

// A watcher is often started beside the follower that has yet to make the replica.
void wait_for_store(const Options& options) {
  if (options.once || Store::exists(options.directory())) return;
  note("waiting for a store to appear in " + options.directory());
  while (!Store::exists(options.directory())) sleep_unless_stopped(std::chrono::milliseconds(100));
}

// Of each key's events, drops those before its last one that satisfies `supersedes`.
void drop_superseded(std::vector<Event>& events, bool (*supersedes)(const Event&)) {
  std::set<std::string> superseded;
  std::vector<Event> kept;
  for (; !events.empty(); events.pop_back()) {
    Event& event = events.back();
    if (superseded.contains(event.key)) continue;
    if (supersedes(event)) superseded.insert(event.key);
    kept.push_back(std::move(event));
  }
  std::reverse(kept.begin(), kept.end());
  events = std::move(kept);
}

void watch_store(Store& store, Watcher watcher, const Options& options,
                 const std::function<void(const Event&)>& handle) {
  CommitWaiter commits(store.directory());
  do {
    std::vector<Event> events = watcher.poll(View(store));
    if (options.latest) {
      drop_superseded(events, [](const Event&) { return true; });
    } else if (options.exec) {
      drop_superseded(events, [](const Event& event) { return event.undoes; });
    }
    for (const Event& event : events) {
      if (!stop_requested()) handle(event);
    }
    out::flush();
  } while (!options.once &&
           (!watcher.caught_up() || commits.wait(options.exec ? -1 : STDOUT_FILENO)) &&
           !stop_requested());
}

void print_event(const Event& event, const Options& options) {
  if (options.format == Format::json) {
    print_json_line(event.key, event.value, event.sequence, event.source);
  } else if (!options.values) {
    out::print("{}\t{}\t{}\t{}\n", event.sequence, event.value ? "put" : "del",
               printable(event.key), event.value ? printable(*event.value) : "");
  } else if (event.value) {
    print_value_line(*event.value);
  } else {
    warn({}, quote(event.key) + " was deleted, which --values cannot pass on");
  }
}

class Executor {
 public:
  Executor(Store& store, const Options& options)
      : options_(&options), record_(store, options.checked_key(), options.exec.value_or("")) {}

  void handle(const Event& event) {
    Hook& hook = record_.hook();
    hook.sequence = event.sequence;
    hook.detail.clear();
    if (!event.value) {
      record(HookState::idle);
      if (options_->on_delete) {
        run(*options_->on_delete, event);
      } else {
        warn({}, quote(event.key) + " was deleted; its last value stays in force",
             "see --on-delete");
      }
      return;
    }
    hook.digest = hash_of(*event.value);
    record(HookState::running);
    const Ending ending = run(hook.command, event);
    if (!ending.ok()) hook.detail = ending.describe();
    record(ending.ok() ? HookState::succeeded : HookState::failed);
  }

  HookState stop() {
    record_.hook().stopped = true;
    record(record_.hook().state);
    return record_.hook().state;
  }

 private:
  // A full disk must not keep a value from being delivered.
  void record(HookState state) {
    record_.hook().state = state;
    try {
      record_.save();
    } catch (const Error& error) {
      warn(error.where(), "cannot record the command's result: " + error.cause());
    }
  }

  Ending run(const std::string& command, const Event& event) const {
    const Ending ending =
        run_process({.argv = shell_argv(command),
                     .environment = {{"QSREPLAY_KEY", event.key},
                                     {"QSREPLAY_SEQ", std::to_string(event.sequence)}},
                     .in = event.value ? std::string_view(*event.value) : std::string_view(),
                     .timeout = options_->timeout.value_or(std::chrono::minutes(1)),
                     .let_finish = true})
            .ending;
    if (!ending.ok()) {
      warn({}, fmt::format("{} {} on sequence {} of {}", quote(command), ending.describe(),
                           event.sequence, quote(event.key)));
    }
    return ending;
  }

  const Options* options_;
  HookRecord record_;
};

Exit watch_and_execute(const Options& options) {
  forbid(options.values || options.format == Format::json, "--exec", "it prints no values itself",
         "leave out --values and --format");
  forbid(trim(options.exec.value_or("")).empty(), "--exec", "the command is empty",
         "is a variable not set?");
  forbid(options.timeout == Duration{}, "--timeout", "it must be more than 0",
         "give a duration such as 30s");
  const std::string key = options.checked_key();
  wait_for_store(options);
  Store store(options.directory(), Access::write);
  catch_stop_signals();
  Executor executor(store, options);
  if (!Reader(View(store)).get(key)) note(quote(key) + " has no value yet");
  watch_store(store, Watcher(key, true), options,
              [&](const Event& event) { executor.handle(event); });
  const bool succeeded = executor.stop() == HookState::succeeded;
  return options.once && !succeeded ? Exit::finding : Exit::ok;
}

}  // namespace

Exit run_watch(const Options& options) {
  if (options.forget) {
    forbid(options.exec.has_value(), "--forget", "it cannot go with --exec",
           "leave one of them out");
    Store store(options.directory(), Access::write);
    note("forgot " + plural(forget_dead_hooks(store, options.checked_key()), "watcher"));
    return Exit::ok;
  }
  if (options.exec) return watch_and_execute(options);
  forbid(options.on_delete.has_value(), "--on-delete", "it needs --exec",
         "add --exec CMD for the values");
  const Watcher watcher(options.checked_prefix(), false);
  wait_for_store(options);
  Store store(options.directory(), Access::read);
  watch_store(store, watcher, options, [&](const Event& event) { print_event(event, options); });
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay
