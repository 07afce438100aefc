#include <fmt/core.h>

#include <algorithm>

#include "common/process/stop.h"
#include "common/time/timestamp.h"
#include "tools/qsreplay/fleet/cache_service.h"
#include "tools/qsreplay/fleet/daemons.h"
#include "tools/qsreplay/fleet/log_mark.h"
#include "tools/qsreplay/fleet/refusal_tally.h"
#include "tools/qsreplay/fleet/roster.h"
#include "tools/qsreplay/store/rollout_state.h"
#include "tools/qsreplay/stream/applier.h"

namespace edgeutils::qsreplay {
namespace {

// After a failure of the store, each try downloads all that the replica lacks, so tries are rare.
constexpr Duration kStoreRetry = std::chrono::seconds(2);
constexpr Duration kAskInterval = std::chrono::seconds(2);
constexpr Duration kLongestAskInterval = std::chrono::minutes(2);
constexpr Micros kLongestPartGap = 2'000'000;
constexpr const char* kRubbishHint = "it changed nothing; find out who sent it";

class Follower {
 public:
  Follower(const Connection& connection, Applier& applier, const FollowOptions& options)
      : connection_(&connection),
        applier_(&applier),
        reporter_(connection, options.name, options.key),
        bookmark_key_("bookmark/" + connection.options().fleet) {
    if (Store* store = applier.store()) {
      const View view(*store);
      if (const auto entry = view.find(Table::meta, bookmark_key_)) bookmark_ = entry->sequence;
    }
    applier.observe_values([this](std::string_view key, std::string_view value) {
      if (cache_) cache_->refresh(key, value);
    });
  }

  void run() {
    while (!stop_requested()) {
      try {
        read_stream();
      } catch (const Unavailable& error) {
        outage_.endure(error);
      } catch (const Refusal& refusal) {
        if (Store* store = applier_->store()) reporter_.say_goodbye(*store, refusal.cause());
        throw;
      } catch (const Damage&) {
        throw;
      } catch (const Error& error) {  // Such as a full disk.
        if (natsConnection_IsClosed(connection_->raw())) throw;
        problem_ = error.cause();
        outage_.endure(error, kStoreRetry);
      }
      if (Store* store = applier_->store()) reporter_.tick(*store, problem_);
    }
    if (Store* store = applier_->store()) reporter_.say_goodbye(*store);
  }

 private:
  void start_services(Store& store) {
    const Head head = View(store).head();
    set_host_name(store, reporter_.name(store));
    if (head.cache_size != 0)
      cache_.emplace(*connection_, store.directory(), head.cache_size, reporter_.name(store));
    if (!head.is_partial()) values_.emplace(*connection_, store);
    has_started_ = true;
  }

  void report() {
    Store* store = applier_->store();
    if (store == nullptr) return;
    if (!has_started_) start_services(*store);
    if (cache_) cache_->tick();
    refusals_.record(*store);
    reporter_.tick(*store, problem_);
  }

  // The bookmark is only a hint, since the stream may have been made anew. Returns early to read
  // again from the beginning if it proves wrong.
  void read_stream() {
    report();
    const bool from_beginning = bookmark_ == 0;
    Tail tail(*connection_, "log", bookmark_);
    next_part_.reset();
    root_part_at_.reset();
    for (bool first = true; !stop_requested(); report()) {
      const auto delivery = tail.next(std::chrono::milliseconds(100));
      if (!delivery) {
        // The messages that we were waiting for may have been purged, so commit what has come.
        if (applier_->bytes_waiting() != 0) attempt([&] { commit(); });
        if (!needs_snapshot_ && problem_.empty()) outage_.end();
        ask_for_snapshot_if_needed();
        continue;
      }
      const bool usable = take(*delivery);
      if (!from_beginning && (needs_snapshot_ || (first && !usable))) {
        bookmark_ = 0;
        needs_snapshot_ = false;
        return;
      }
      first = false;
      if (!usable) needs_snapshot_ = true;
      if (delivery->still_to_come != 0) continue;
      // The last message may have been rubbish, with real ones waiting before it.
      if (applier_->bytes_waiting() != 0) attempt([&] { commit(); });
      ask_for_snapshot_if_needed();
    }
  }

  // False if only a snapshot can make up for this message.
  bool take(const Delivery& delivery) {
    const auto mark = read_log_mark(delivery.message);
    if (!mark && applier_->trusted().empty()) throw_not_a_log(*connection_);
    if (!mark || interrupts_root(*mark, delivery)) {
      refusals_.add(Error(connection_->name(), "the stream holds a message that is not the root's",
                          kRubbishHint));
      return true;
    }
    if (mark->part == 0) {
      applier_->restart();
      run_start_ = delivery.index;
      is_refused_run_ = false;
    } else if (mark->part != next_part_) {
      return is_refused_run_;
    }
    next_part_ = mark->part + 1;
    offered_ = mark->sequence;
    return attempt([&] {
      applier_->feed(payload_of(delivery.message));
      root_part_at_.reset();
      if (applier_->in_transaction() && is_roots(*mark, delivery))
        root_part_at_ = delivery.stored_at;
      if (is_played_again(*mark, delivery)) {
        refusals_.add(
            Error(connection_->name(),
                  fmt::format("the log up to sequence {} was played again", mark->sequence),
                  kRubbishHint));
      }
      // A backlog is committed in large batches, so that readers skip its old states.
      if (delivery.still_to_come == 0 || applier_->batch_is_full()) commit();
    });
  }

  // Whether a trusting replica can tell that the root put this message at this place in the stream.
  bool is_roots(const LogMark& mark, const Delivery& delivery) {
    std::vector<PublicKey> keys = applier_->trusted();
    if (keys.empty()) return false;
    if (Store* store = applier_->store()) keys.push_back(Signers(View(*store)).current());
    return std::any_of(keys.rbegin(), keys.rend(), [&](const PublicKey& key) {
      return mark.is_signed_by(key, delivery.index);
    });
  }

  // Rubbish among the parts of a large transaction must not make us drop those that have come. The
  // protection is brief, because a root that dies may be succeeded by one whose key we do not know.
  bool interrupts_root(const LogMark& mark, const Delivery& delivery) {
    return root_part_at_ && delivery.stored_at - *root_part_at_ < kLongestPartGap &&
           !is_roots(mark, delivery);
  }

  // After a restart we read old messages again, but those were stored before our last change.
  bool is_played_again(const LogMark& mark, const Delivery& delivery) {
    if (applier_->store() == nullptr || applier_->trusted().empty() || mark.part != 0) return false;
    const Position last = View(*applier_->store()).head().last;
    return mark.sequence < last.sequence && delivery.stored_at > last.time &&
           !is_roots(mark, delivery);
  }

  bool attempt(const std::function<void()>& apply) {
    try {
      apply();
      return true;
    } catch (const Gap&) {
      give_up_run("the stream no longer reaches back to this replica");
    } catch (const BadStream& error) {
      if (applier_->refuses(error)) refusals_.add(error);
      give_up_run(error.cause());
    } catch (const Error& error) {
      if (!applier_->refuses(error)) throw;
      return refuse_run(error);
    }
    return false;
  }

  void commit() {
    applier_->commit([&](Update& update) {
      update.set(Table::meta, {bookmark_key_, "", run_start_});
    });
    Store* store = applier_->store();
    if (store == nullptr || View(*store).head().last.sequence < offered_) return;
    bookmark_ = run_start_;
    needs_snapshot_ = false;
    ask_interval_ = kAskInterval;
    problem_.clear();
  }

  // Nothing of the real log is lost with it, so no snapshot is needed.
  bool refuse_run(const Error& error) {
    // If this copy has been promoted, it is the one to stop.
    if (Store* store = applier_->store()) require_replica(View(*store));
    refusals_.add(error);
    next_part_.reset();
    is_refused_run_ = true;
    return true;
  }

  void give_up_run(std::string why) {
    next_part_.reset();
    needs_snapshot_ = true;
    problem_ = std::move(why);
  }

  void ask_for_snapshot_if_needed() {
    if (!needs_snapshot_ || monotonic_clock() - asked_at_ < ask_interval_) return;
    // With the wrong --trust, every snapshot is refused, and each is costly for the whole fleet.
    if (is_refused_run_) ask_interval_ = std::min(2 * ask_interval_, kLongestAskInterval);
    asked_at_ = monotonic_clock();
    connection_->publish(connection_->options().subject("snapshot"), "");
    outage_.endure(Error(connection_->name(),
                         "this replica needs a snapshot, and has asked for one",
                         "'qsreplay serve' sends it"));
  }

  const Connection* connection_;
  Applier* applier_;
  Reporter reporter_;
  std::string bookmark_key_;
  std::uint64_t bookmark_ = 0;  // JetStream's sequence of the start of a run that we reached.
  std::uint64_t run_start_ = 0;
  Sequence offered_ = 0;  // Where the finished runs that we have seen end.
  std::optional<std::uint64_t> next_part_;
  bool needs_snapshot_ = false;
  Duration asked_at_{};
  Duration ask_interval_ = kAskInterval;
  std::string problem_;
  Outage outage_;

  std::optional<Micros> root_part_at_;  // When the root stored the last part of an unfinished run.
  bool is_refused_run_ = false;
  RefusalTally refusals_;

  bool has_started_ = false;
  std::optional<CacheService> cache_;
  std::optional<ValueServer> values_;
};

}  // namespace

void follow(const std::string& directory, const NatsOptions& nats, const FollowOptions& options) {
  Applier applier(directory, options.replica, without_secrets(nats.url.value_or("")));
  catch_stop_signals();
  if (const auto connection = connect_patiently(nats)) {
    Follower(*connection, applier, options).run();
  }
}

}  // namespace edgeutils::qsreplay
