#include "tools/bucketctl/commands/health.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "common/io/atomic_file.h"
#include "common/io/diagnostics.h"
#include "common/io/file_lock.h"
#include "common/io/output.h"
#include "common/process/stop.h"
#include "tools/bucketctl/health/probe.h"
#include "tools/bucketctl/table/edits.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

constexpr Duration kLongestNap = std::chrono::milliseconds(50);
constexpr Duration kShortestDefaultTimeout = std::chrono::seconds(1);
constexpr int kDefaultRampIntervals = 15;
constexpr int kHaste = 4;  // Probes come this many times as often while a server starts to fail.

HealthCheck check_of(const HealthOptions& options) {
  if (std::ranges::count(
          std::array{options.command.has_value(), options.tcp_port != 0, options.url.has_value()},
          true) != 1) {
    throw Error({}, "exactly one check is needed", "give --tcp PORT, --http URL or --health CMD");
  }
  const Duration timeout =
      options.timeout.value_or(std::max(options.interval, kShortestDefaultTimeout));
  for (const Duration time : {options.interval, timeout}) {
    if (time >= std::chrono::milliseconds(10) && time <= std::chrono::hours(24)) continue;
    throw Error({}, "--interval or --timeout is out of range", "use 10ms to 24h");
  }
  if (options.url) return http_check(*options.url, timeout);
  if (!options.command) return tcp_check(options.tcp_port, timeout);
  // An unset shell variable would otherwise become a check that every server passes.
  if (options.command->empty()) throw Error("--health", "the command is empty", "give a command");
  return command_check(*options.command, timeout);
}

HealthSettings settings_of(const HealthOptions& options) {
  HealthSettings settings = options.settings;
  settings.ramp = options.ramp.value_or(kDefaultRampIntervals * options.interval);
  return settings;
}

// Changes whenever the file is replaced or written to.
using FileVersion = std::array<std::int64_t, 4>;

FileVersion version_of(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

class HealthLoop {
 public:
  explicit HealthLoop(const HealthOptions& options)
      : options_(options), prober_(check_of(options)), monitor_(settings_of(options)) {
    read_file();
    print_news();
  }

  void run() {
    const Duration nap = std::min(kLongestNap, options_.interval / kHaste);
    while (!stop_requested()) {
      const Duration wake_at = monotonic_clock() + nap;
      start_due_probes();
      std::vector<Prober::Result> results = prober_.collect(nap);
      if (stop_requested()) return;  // The signal has ended the commands, so they seem to fail.
      for (Prober::Result& result : results)
        monitor_.record(result.server, std::move(result.fault));
      try {
        if (version_of(options_.table) != version_) read_file();
        if (!results.empty()) act();
      } catch (const Error& error) {
        if (std::exchange(last_error_, error.what()) != error.what()) report(error);
      }
      print_news();
      sleep_unless_stopped(std::max(wake_at - monotonic_clock(), Duration::zero()));
    }
  }

 private:
  void start_due_probes() {
    const Duration now = monotonic_clock();
    const bool deciding = monitor_.is_deciding();
    for (const Server& server : table_.servers) {
      if (!is_watched(server)) continue;
      const bool hasty = deciding && server.state == State::active;
      const auto last = probed_at_.find(server.name);
      const bool due = last == probed_at_.end() ||
                       now >= last->second + options_.interval / (hasty ? kHaste : 1);
      if (due && prober_.start(server)) probed_at_[server.name] = now;
    }
  }

  void take(Table table) {
    if (table != table_) unprinted_.push_back(table);
    table_ = std::move(table);
    monitor_.watch(table_, wall_clock());
  }

  void read_file() {
    version_ = version_of(options_.table);
    take(read_table(options_.table));
  }

  void act() {
    const HealthChanges changes = monitor_.decide(table_, wall_clock());
    if (changes.distrust && !distrusting_) {
      warn(options_.table, *changes.distrust,
           "try the check by hand; if they are dead, run 'bucketctl fail' or raise --max-failed");
    } else if (!changes.distrust && distrusting_) {
      note("the check is trusted again");
    }
    distrusting_ = changes.distrust.has_value();
    if (!changes.empty()) edit_file();
  }

  // Someone else may have edited the file just now, so the decision is made again under the lock.
  void edit_file() {
    const FileLock lock = FileLock::acquire(options_.table, FileLock::IfMissing::fail);
    read_file();
    const Clock clock = ClockOptions{}.for_table(table_);
    const HealthChanges changes = monitor_.decide(table_, clock.now);
    Table next = table_;
    monitor_.apply(changes, next, clock);
    if (!commit(next, table_, clock)) return;
    replace_file(options_.table, table_to_json(next) + "\n");
    last_error_.clear();
    for (const std::string& name : changes.failed) {
      note(fmt::format("generation {}: {} has failed: {}", next.generation, name,
                       monitor_.last_fault(name)));
    }
    for (const auto& [name, share] : changes.restored) {
      note(fmt::format("generation {}: {} is back, at {:.0f}% of its weight", next.generation, name,
                       100 * next.servers[next.index_of(name)].recovery.value_or(1)));
    }
    take(std::move(next));
  }

  // Never called under the lock, or a stalled reader would block edits by hand.
  void print_news() {
    for (const Table& table : std::exchange(unprinted_, {})) {
      print_table(table, options_.format, ClockOptions{}.for_table(table));
      out::flush();
    }
  }

  const HealthOptions& options_;
  Prober prober_;
  HealthMonitor monitor_;
  Table table_;  // The last good one.
  FileVersion version_{};
  std::vector<Table> unprinted_;
  std::map<std::string, Duration> probed_at_;
  bool distrusting_ = false;
  std::string last_error_;
};

}  // namespace

Exit run_health(const HealthOptions& options) {
  struct stat status {};
  if (options.table == "-" ||
      (stat(options.table.c_str(), &status) == 0 && !S_ISREG(status.st_mode))) {
    throw Error(input_name(options.table), "the table must be a file, since it is edited in place",
                "save it first, as with: bucketctl dump IFACE > t.json");
  }
  catch_stop_signals();
  HealthLoop(options).run();
  raise_stop_signal();
  return Exit::ok;
}

}  // namespace edgeutils::bucketctl
