#include "common/process/stop.h"
#include "common/time/timestamp.h"
#include "tools/qsreplay/fleet/daemons.h"
#include "tools/qsreplay/fleet/log_mark.h"
#include "tools/qsreplay/fleet/roster.h"
#include "tools/qsreplay/stream/applier.h"

namespace edgeutils::qsreplay {
namespace {

// Each try fetches all that the replica lacks, so these must not come as fast as others.
constexpr Duration kStoreRetry = std::chrono::seconds(2);

class Follower {
 public:
  Follower(const Connection& connection, Applier& applier, const FollowOptions& options)
      : connection_(&connection),
        applier_(&applier),
        reporter_(connection, options.name),
        bookmark_key_("bookmark/" + connection.options().fleet) {
    if (Store* store = applier.store()) {
      const View view(*store);
      if (const auto entry = view.find(Table::meta, bookmark_key_)) bookmark_ = entry->sequence;
    }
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
      report();
    }
    if (Store* store = applier_->store()) reporter_.say_goodbye(*store);
  }

 private:
  void report() {
    if (Store* store = applier_->store()) reporter_.tick(*store, problem_);
  }

  // The bookmark is only a hint, since the stream may have been made anew. Returns early to read
  // again from the beginning if it proves wrong.
  void read_stream() {
    const bool from_beginning = bookmark_ == 0;
    Tail tail(*connection_, "log", bookmark_);
    next_part_.reset();
    for (bool first = true; !stop_requested(); report()) {
      const auto delivery = tail.next(std::chrono::milliseconds(100));
      if (!delivery) {
        // What was still to come may have been purged since.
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
      if (delivery->still_to_come == 0) ask_for_snapshot_if_needed();
    }
  }

  // False for a message whose run cannot be used.
  bool take(const Delivery& delivery) {
    const LogMark mark = read_log_mark(*connection_, delivery.message);
    if (mark.part == 0) {
      applier_->restart();
      run_start_ = delivery.index;
    } else if (mark.part != next_part_) {
      return false;
    }
    next_part_ = mark.part + 1;
    offered_ = mark.sequence;
    return attempt([&] {
      applier_->feed(payload_of(delivery.message));
      // A replica that is catching up skips to the present, where memory allows.
      if (delivery.still_to_come == 0 || applier_->batch_is_full()) commit();
    });
  }

  bool attempt(const std::function<void()>& apply) {
    try {
      apply();
      return true;
    } catch (const Gap&) {
      give_up_run("the stream no longer reaches back to this replica");
    } catch (const BadStream& error) {
      give_up_run(error.cause());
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
    problem_.clear();
  }

  void give_up_run(std::string why) {
    next_part_.reset();
    needs_snapshot_ = true;
    problem_ = std::move(why);
  }

  void ask_for_snapshot_if_needed() {
    if (!needs_snapshot_ || monotonic_clock() - asked_at_ < std::chrono::seconds(2)) return;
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
  std::string problem_;
  Outage outage_;
};

}  // namespace

void follow(const std::string& directory, const NatsOptions& nats, const FollowOptions& options) {
  Applier applier(directory, options.cohort, without_secrets(nats.url.value_or("")));
  catch_stop_signals();
  if (const auto connection = connect_patiently(nats)) {
    Follower(*connection, applier, options).run();
  }
}

}  // namespace edgeutils::qsreplay
