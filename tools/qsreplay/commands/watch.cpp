#include <unistd.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/process/stop.h"
#include "tools/qsreplay/commands/commands.h"
#include "tools/qsreplay/commands/output.h"
#include "tools/qsreplay/fleet/unavailable.h"
#include "tools/qsreplay/store/commit_mark.h"
#include "tools/qsreplay/watch/executor.h"
#include "tools/qsreplay/watch/mirror.h"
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

// Calls `step` now and after each commit, and again at once while it returns false.
void repeat_on_change(Store& store, const Options& options, const std::function<bool()>& step) {
  CommitWaiter commits(store.directory());
  const int output = options.exec || options.dir ? -1 : STDOUT_FILENO;
  for (Outage outage; !stop_requested();) {
    try {
      const bool caught_up = step();
      outage.end();
      out::flush();
      if (options.once || (caught_up && !commits.wait(output))) return;
    } catch (const NotCached& error) {
      if (options.once) throw;
      outage.endure(error);
    }
  }
}

void watch_store(Store& store, Watcher watcher, const Options& options,
                 const std::function<void(const Event&)>& handle) {
  repeat_on_change(store, options, [&] {
    std::vector<Event> events = watcher.poll(View(store));
    if (options.latest) {
      drop_superseded(events, [](const Event&) { return true; });
    } else if (options.exec) {
      drop_superseded(events, [](const Event& event) { return event.undoes; });
    }
    for (const Event& event : events) {
      if (!stop_requested()) handle(event);
    }
    return watcher.caught_up();
  });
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

void execute_for_key(Store& store, Executor& executor, const Options& options) {
  const std::string key = options.checked_key();
  const Head head = View(store).head();
  if (!Reader(View(store)).locate(key)) note(quote(key) + " has no value yet");
  watch_store(store, Watcher(key, true), options, [&](const Event& event) {
    if (event.value) {
      executor.deliver(event.sequence, fingerprint_of(head, *event.value), [&] {
        return executor.run(options.exec.value_or(""), event.sequence, *event.value);
      });
      return;
    }
    executor.rest(event.sequence);
    if (options.on_delete) {
      executor.run(*options.on_delete, event.sequence, "");
    } else {
      warn({}, quote(key) + " was deleted; its last value stays in force", "see --on-delete");
    }
  });
}

// Returns what went wrong, or nothing.
std::string install_files(Mirror& mirror, const Mirror::Files& files, const Executor& executor,
                          Sequence sequence, const Options& options) {
  std::string problem;
  for (const std::string& name : mirror.replace(files)) {
    problem = "left out " + quote(options.directory_prefix() + name) +
              ", which cannot be a file in the directory";
    warn(options.dir.value_or(""), problem, "delete that key");
  }
  const std::string failure = options.exec ? executor.run(*options.exec, sequence, "") : "";
  return failure.empty() ? problem : failure;
}

void mirror_directory(Store& store, Mirror& mirror, Executor& executor, const Options& options) {
  const std::string prefix = options.directory_prefix();
  // All zeros stands for no keys. So a misspelt prefix does not empty the directory at the start.
  Hash installed{};
  bool has_looked = false;
  repeat_on_change(store, options, [&] {
    Mirror::Files files;
    Hash fingerprint{};
    Sequence sequence = 0;
    {
      const View view(store);
      const Reader reader(view);
      reader.require_kept(prefix);
      fingerprint = directory_fingerprint(reader, prefix);
      if (!std::exchange(has_looked, true) && fingerprint == Hash{})
        note("there is no key under " + quote(prefix) + " yet");
      if (fingerprint == installed) return true;
      sequence = view.head().last.sequence;
      reader.scan(prefix, [&](const Reading& reading) {
        files.emplace(reading.key.substr(prefix.size()), reading.value);
      });
    }
    executor.deliver(sequence, fingerprint,
                     [&] { return install_files(mirror, files, executor, sequence, options); });
    installed = fingerprint;
    return true;
  });
}

Exit watch_and_execute(const Options& options) {
  forbid(options.values || options.format == Format::json, options.exec ? "--exec" : "--dir",
         "it prints no values itself", "leave out --values and --format");
  forbid(options.exec && trim(*options.exec).empty(), "--exec", "the command is empty",
         "is a variable not set?");
  forbid(options.dir && options.dir->empty(), "--dir", "the name is empty",
         "is a variable not set?");
  forbid(options.dir && options.on_delete, "--on-delete", "it cannot go with --dir",
         "a deleted key's file is removed, and --exec runs");
  forbid(options.timeout == Duration{}, "--timeout", "it must be more than 0",
         "give a duration such as 30s");
  const std::string key = options.dir ? options.directory_prefix() : options.checked_key();
  std::optional<Mirror> mirror;
  if (options.dir) mirror.emplace(*options.dir, options.intent.guards);
  wait_for_store(options);
  Store store(options.directory(), Access::write);
  catch_stop_signals();
  Executor executor(store,
                    {.key = key,
                     .command = options.exec.value_or("--dir " + options.dir.value_or("")),
                     .is_directory = mirror.has_value()},
                    options.timeout.value_or(std::chrono::minutes(1)));
  mirror ? mirror_directory(store, *mirror, executor, options)
         : execute_for_key(store, executor, options);
  const bool succeeded = executor.stop() == HookState::succeeded;
  return options.once && !succeeded ? Exit::finding : Exit::ok;
}

}  // namespace

Exit run_watch(const Options& options) {
  if (options.forget) {
    forbid(options.exec.has_value(), "--forget", "it cannot go with --exec",
           "leave one of them out");
    Store store(options.directory(), Access::write);
    note("forgot " +
         plural(forget_dead_hooks(store, options.key == "" ? "" : options.checked_key()),
                "watcher"));
    return Exit::ok;
  }
  if (options.exec || options.dir) return watch_and_execute(options);
  forbid(options.on_delete.has_value(), "--on-delete", "it needs --exec",
         "add --exec CMD for the values");
  const Watcher watcher(options.checked_prefix(), false);
  wait_for_store(options);
  Store store(options.directory(), Access::read);
  watch_store(store, watcher, options, [&](const Event& event) { print_event(event, options); });
  return Exit::ok;
}

}  // namespace edgeutils::qsreplay
