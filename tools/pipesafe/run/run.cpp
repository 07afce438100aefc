#include "tools/pipesafe/run/run.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/path.h"
#include "common/process/stop.h"

namespace edgeutils::pipesafe {
namespace {

class Run {
 public:
  Run(const RunOptions& options, Delivery& delivery, std::optional<Digest> last_output)
      : options_(&options),
        delivery_(&delivery),
        producer_(options.producer),
        last_output_(last_output) {}

  [[nodiscard]] const Digest& digest() const { return digest_; }

  void produce() {
    for (std::uint64_t failures = 0;;) {
      try {
        attempt();
        return;
      } catch (const NotDelivered& refusal) {
        spool_.reset();
        if (options_->retries == 0 || stop_requested()) throw;
        if (++failures > options_->retries) {
          throw NotDelivered(fmt::format("after {} attempts, {}", failures, refusal.cause()));
        }
      }
      const Duration longest = backoff(options_->retry_delay, failures);
      pause_for(longest / 2 + random_duration(longest / 2));
    }
  }

  void describe() const {
    const Destination& destination = options_->delivery.destination;
    const std::string target =
        destination.file.empty()
            ? (destination.command.empty() ? "standard output" : quote(destination.command))
            : destination.file;
    if (unchanged_) return note(fmt::format("dry run: {} already has this output", target));
    const std::string& then = options_->delivery.then;
    note(fmt::format("dry run: would deliver {} to {}{}", format_size(digest_.size), target,
                     then.empty() ? "" : ", and run " + quote(then)));
  }

  void deliver() {
    const Fd content = spool_->open_to_read();
    History* history = delivery_->history();
    if (history == nullptr) {
      delivery_->deliver(*spool_, content);
      return;
    }
    adopt_present_file(*history);
    const Generation generation = keep_output(*history);
    delivery_->deliver(*spool_, content);

    Record& record = history->record();
    record.current = generation;
    std::erase_if(record.kept, [&](const Generation& old) { return old.digest == digest_; });
    record.kept.insert(record.kept.begin(), generation);
    record.kept.resize(std::min<std::size_t>(record.kept.size(), options_->keep));
    record.success = Event{
        wall_clock(),
        fmt::format("{} {}", unchanged_ ? "unchanged at" : "delivered", format_size(digest_.size))};
    record.consecutive_failures = 0;
    delivery_->finish();
  }

 private:
  void attempt() {
    spool_ = delivery_->make_spool();
    LimitCheck limits(options_->limits, options_->delivery.guards);
    Digester digester;
    producer_.run([&](std::string_view piece) {
      limits.add(piece);
      digester.add(piece);
      spool_->write(piece);
    });
    digest_ = digester.digest();
    limits.finish(last_good_size());
    unchanged_ = delivery_->prepare(*spool_, digest_ == last_output_);
    if (!options_->checks.empty()) run_checks();
  }

  [[nodiscard]] std::optional<Generation> last_good() const {
    if (History* history = delivery_->history()) return history->record().current;
    const Destination& destination = options_->delivery.destination;
    if (!destination.has_state()) return std::nullopt;
    return read_record(destination.state_path()).value_or(Record{}).current;  // In a dry run.
  }

  // Before the first delivery, a file that is already there counts as the last good output.
  [[nodiscard]] Fd open_present_file() const {
    return delivery_->file() != nullptr ? delivery_->file()->open_present() : Fd();
  }

  [[nodiscard]] std::uint64_t last_good_size() const {
    if (const std::optional<Generation> last = last_good()) return last->digest.size;
    struct stat status {};
    return fstat(open_present_file().get(), &status) == 0
               ? static_cast<std::uint64_t>(status.st_size)
               : 0;
  }

  [[nodiscard]] std::string last_good_path() const {
    if (const std::optional<Generation> last = last_good()) {
      const std::string directory = options_->delivery.destination.state_path();
      if (open_kept(directory, *last)) return kept_path(directory, *last);
    }
    return open_present_file() ? delivery_->file()->path() : "/dev/null";
  }

  void run_checks() {
    const std::string previous = last_good_path();
    for (const std::string& check : options_->checks) {
      const std::string& path = spool_->path();
      const Fd input = spool_->open_to_read();
      const ProcessResult result =
          run_process({.argv = bash_argv(check),
                       .environment = {{"PIPESAFE_NEW", real_path(path)},
                                       {"PIPESAFE_PREVIOUS", real_path(previous)}},
                       .in = Descriptor{input.get()},
                       .out = Collect{kShownOfCheck},
                       .err = Collect{kShownOfCheck},
                       .timeout = options_->producer.timeout});
      pause_for({});
      if (result.ending.ok()) continue;
      const std::string said = result.out + result.err;
      for (const std::string_view line : split_lines(said)) write_stderr(printable(line) + '\n');
      refuse(options_->delivery.guards, "check",
             fmt::format("the check {} {}", quote(check), result.ending.describe()));
    }
    require_spool_intact();
  }

  void require_spool_intact() const {
    struct stat held {};
    struct stat named {};
    if (fstat(spool_->fd(), &held) != 0 || lstat(spool_->path().c_str(), &named) != 0 ||
        held.st_ino != named.st_ino || digest_of(spool_->fd()) != digest_) {
      throw NotDelivered("a check changed $PIPESAFE_NEW, which checks may only read");
    }
  }

  void adopt_present_file(History& history) const {
    Record& record = history.record();
    if (record.current || unchanged_ || options_->keep < 2) return;
    const Fd present = open_present_file();
    if (!present) return;
    const Digest digest = digest_of(present.get());
    if (digest.size == 0) return;
    record.current = history.store_file(present.get(), digest);
    record.kept.assign(1, *record.current);
  }

  // An output that repeats the newest kept one takes no new number and no more room.
  Generation keep_output(History& history) {
    if (options_->keep == 0) return history.next_generation(digest_);
    const std::vector<Generation>& kept = history.record().kept;
    if (!kept.empty() && kept.front().digest == digest_ &&
        open_kept(options_->delivery.destination.state_path(), kept.front())) {
      return kept.front();
    }
    return delivery_->file() != nullptr ? history.store_file(spool_->fd(), digest_)
                                        : history.store(*spool_, digest_);
  }

  static constexpr std::size_t kShownOfCheck = std::size_t{64} << 10U;

  const RunOptions* options_;
  Delivery* delivery_;
  ProducerRunner producer_;
  std::unique_ptr<Spool> spool_;
  std::optional<Digest> last_output_;
  Digest digest_;
  bool unchanged_ = false;
};

}  // namespace

Duration backoff(Duration first, std::uint64_t failures) {
  const Duration cap = std::max<Duration>(first, std::chrono::minutes(1));
  Duration pause = first;
  for (std::uint64_t i = 1; i < failures && pause < cap; ++i) pause *= 2;
  return std::min(pause, cap);
}

void validate(const RunOptions& options) {
  validate(options.delivery);
  const ProducerSpec& producer = options.producer;
  if (!producer.argv.empty() && !producer.script.empty()) {
    throw Error("-c", "cannot be used with a producer after --", "quote the whole command for -c");
  }
  if (producer.is_stdin() && isatty(STDIN_FILENO) != 0) {
    throw Error({}, "there is no producer", "give one after --, or a pipeline with -c");
  }
  if (producer.is_stdin() && !options.each && options.retries > 0) {
    throw Error("--retry", "standard input cannot be read again", "give the producer after --");
  }
  if (options.min_interval && !options.each) {
    throw Error("--min-interval", "needs --each", "a single run delivers at most once");
  }
  if (options.limits.max_change && !options.delivery.destination.has_state()) {
    throw Error("--max-change", "standard output has no last good output", "add --name NAME");
  }
}

Digest run_once(const RunOptions& options, const std::optional<Digest>& last_output) {
  RunStart start = RunStart::now();
  pause_for(random_duration(options.splay));
  Delivery delivery(options.delivery, std::move(start));
  try {
    Run attempts(options, delivery, last_output);
    attempts.produce();
    options.delivery.dry_run ? attempts.describe() : attempts.deliver();
    return attempts.digest();
  } catch (const Error& error) {
    if (History* history = delivery.history()) history->note_failure(error.cause());
    throw;
  }
}

Exit run(const RunOptions& options) {
  validate(options);
  return reporting_refusals(options.delivery.destination, [&] { run_once(options); });
}

}  // namespace edgeutils::pipesafe
