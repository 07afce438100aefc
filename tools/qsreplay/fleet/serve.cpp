#include <fmt/core.h>

#include "common/io/diagnostics.h"
#include "common/process/stop.h"
#include "common/time/timestamp.h"
#include "tools/qsreplay/fleet/daemons.h"
#include "tools/qsreplay/fleet/fetch.h"
#include "tools/qsreplay/fleet/publisher.h"
#include "tools/qsreplay/fleet/root_service.h"
#include "tools/qsreplay/fleet/roster.h"
#include "tools/qsreplay/store/commit_mark.h"

namespace edgeutils::qsreplay {
namespace {

constexpr Duration kStreamCheckInterval = std::chrono::seconds(2);
constexpr Duration kSnapshotInterval = std::chrono::seconds(10);

class Server {
 public:
  Server(const Connection& connection, Store& store, const ServeOptions& options)
      : connection_(&connection),
        store_(&store),
        accept_writes_(options.accept_writes),
        publisher_(connection, store, options.replicas),
        reporter_(connection, options.name, std::nullopt),
        commits_(store.directory()),
        snapshot_requests_(connection.subscribe(connection.options().subject("snapshot"))) {}

  void run() {
    while (!stop_requested()) {
      try {
        publish_within_quota();
      } catch (const QuotaFull& error) {
        outage_.endure(error, kStreamCheckInterval);
        reporter_.tick(*store_, error.cause());
      } catch (const Unavailable& error) {
        outage_.endure(error);
        reporter_.tick(*store_, error.cause());
      }
    }
    reporter_.say_goodbye(*store_);
  }

 private:
  void publish_within_quota() {
    publisher_.synchronise();
    start_answering();
    try {
      publish_while_in_step();
    } catch (const QuotaFull&) {
      if (!publisher_.make_room()) throw;
      note("JetStream's quota was full, so a snapshot has replaced the stream's history");
    }
  }

  // This waits until the stream is known to be ours, or we would take another root's writes.
  void start_answering() {
    if (requests_) return;
    requests_.emplace(*connection_, *store_, accept_writes_);
    values_.emplace(*connection_, *store_);
    note(fmt::format("serving {} on {}", store_->directory(), connection_->name()));
  }

  bool snapshot_is_wanted() {
    bool asked = false;
    while (connection_->receive(snapshot_requests_.get(), {})) asked = true;
    if (!asked || (snapshot_at_ && monotonic_clock() - *snapshot_at_ < kSnapshotInterval)) {
      return false;
    }
    snapshot_at_ = monotonic_clock();
    return true;
  }

  void publish_while_in_step() {
    for (Duration checked_at = monotonic_clock(); !stop_requested();) {
      const bool published = publisher_.publish_more();
      outage_.end();
      if (snapshot_is_wanted()) publisher_.publish_snapshot();
      reporter_.tick(*store_);
      if (published) {
        checked_at = monotonic_clock();
        continue;
      }
      if (monotonic_clock() - checked_at >= kStreamCheckInterval) {
        if (!publisher_.stream_is_as_left()) return;
        checked_at = monotonic_clock();
      }
      commits_.wait();
    }
  }

  const Connection* connection_;
  Store* store_;
  bool accept_writes_;
  Publisher publisher_;
  Reporter reporter_;
  CommitWaiter commits_;
  NatsHandle<natsSubscription> snapshot_requests_;
  std::optional<Duration> snapshot_at_;
  std::optional<RootService> requests_;
  std::optional<ValueServer> values_;
  Outage outage_;
};

}  // namespace

void serve(const std::string& directory, const NatsOptions& nats, const ServeOptions& options) {
  Store store(directory, options.accept_writes ? Access::write : Access::read);
  if (View(store).head().role != Role::root) {
    throw Refusal(directory, "this is a replica, and only the root serves",
                  "if the root is lost, run 'qsreplay promote' here first");
  }
  std::ignore = root_key(View(store));  // Without its key, fail now and not at the first change.
  catch_stop_signals();
  if (const auto connection = connect_patiently(nats)) Server(*connection, store, options).run();
}

}  // namespace edgeutils::qsreplay
