#include "tools/cmsketch/rate/rate.h"

#include <fmt/core.h>

#include <utility>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/time/input_clock.h"
#include "tools/cmsketch/key_reader.h"
#include "tools/cmsketch/rate/reporter.h"
#include "tools/cmsketch/rate/window_counter.h"

namespace edgeutils::cmsketch {
namespace {

constexpr std::uint64_t kUsualMemory = 3U << 20U;
constexpr Duration kIdleInterval = std::chrono::milliseconds(100);

// The present, by the wall clock or by the log's. Blocked clients write no lines, so the log's
// clock runs on in real time while the stream is silent.
class RateClock {
 public:
  explicit RateClock(bool by_log) : anchor_(by_log ? Timestamp() : wall_clock()) {}

  void see(Timestamp time) {
    if (lines_.see(time)) believed_in_batch_ = true;
  }
  void end_batch() {
    if (!std::exchange(believed_in_batch_, false)) return;
    anchor_ = lines_.now();
    anchored_at_ = monotonic_clock();
  }

  [[nodiscard]] Timestamp of_last_line() const { return lines_.now(); }
  // Monotonic, so that a step of the system's clock cannot squeeze two windows into one.
  [[nodiscard]] Timestamp now() const { return anchor_ + (monotonic_clock() - anchored_at_); }

 private:
  InputClock lines_;
  bool believed_in_batch_ = false;
  Timestamp anchor_;
  Duration anchored_at_ = monotonic_clock();
};

void check_rate_options(const RateOptions& options) {
  if (options.window < std::chrono::milliseconds(1)) {
    throw Error("--window", "the window is too short", "give 1ms or more");
  }
  if (options.hold && *options.hold < std::chrono::milliseconds(1)) {
    throw Error("--hold", "the hold is too short", "give 1ms or more");
  }
  if (trim(options.name).empty())
    throw Error("--name", "the name is empty", "give one, such as 'edge'");
  const std::optional<PrefixLengths>& prefix = options.keys.prefix;
  if (options.format == Format::ruleset && prefix && (prefix->v4 < 8 || prefix->v6 < 16)) {
    throw Error("--prefix", "one offender would block much of the internet",
                "with --format ruleset, give at least 8,16");
  }
}

void object_to_wall_clock(const RateOptions& options, const Location& file) {
  const std::string cause = "by the wall clock, all the lines of a file arrive at once";
  const std::string hint = "add --time FIELD (4 in an access log), or pipe from 'tail -F'";
  if (options.format == Format::ruleset) {
    options.guards.refuse_unless_lifted(kClockGuard, file, cause, hint);
  } else if (!options.guards.lifted(kClockGuard)) {
    warn(file, cause, hint);
  }
}

}  // namespace

Exit run_rate(const RateOptions& options) {
  check_rate_options(options);
  KeyOptions keys = options.keys;
  if (options.format == Format::ruleset) {
    keys.prefix = keys.prefix.value_or(PrefixLengths{});
    keys.address_only = true;
  }
  keys.window = options.window;
  const bool by_log = keys.has_times();
  SizeOptions size = options.size;
  if (!size.memory && !size.error) size.memory = kUsualMemory;
  WindowCounter counter(options.window, options.limit, choose_shape(size));
  KeyReader reader(options.paths, keys);
  const std::unique_ptr<Reporter> reporter = make_reporter(options);
  RateClock clock(by_log);
  bool objected = false;
  while (const std::optional<Batch> batch = reader.next(kIdleInterval)) {
    if (!by_log && reader.from_disk() && !objected) {
      object_to_wall_clock(options, reader.name());
      objected = true;
    }
    const Timestamp now = clock.now();
    if (!by_log || (batch->keys.empty() && !reader.from_disk())) reporter->advance(now);
    for (std::size_t i = 0; i < batch->keys.size(); ++i) {
      const Timestamp time = by_log ? batch->times[i] : now;
      if (by_log) {
        clock.see(time);
        reporter->advance(clock.of_last_line());
      }
      const std::uint64_t weight = batch->weights.empty() ? 1 : batch->weights[i];
      if (const auto count = counter.add(batch->keys[i], time, weight)) {
        reporter->offend(batch->keys[i], time, *count);
      }
    }
    clock.end_batch();
    if (!reader.from_disk()) reporter->keep_alive(batch->keys.empty());
    reader.warn_early();
  }
  reader.finish();
  if (reader.keys() == 0 && options.format == Format::ruleset) {
    throw Error(reader.name(), "the log is empty, which does not show that there is no offender",
                "check the command that feeds it");
  }
  reporter->finish();
  if (counter.largest_loss() > options.limit / 10) {
    note(
        fmt::format("too many keys to follow: counts of up to {} were forgotten, so an offender "
                    "may have been missed; a larger --memory sees further",
                    format_integer(counter.largest_loss())));
  }
  return Exit::ok;
}

}  // namespace edgeutils::cmsketch
