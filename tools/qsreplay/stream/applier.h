#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/qsreplay/stream/replay.h"
#include "tools/qsreplay/trust/log_check.h"

namespace edgeutils::qsreplay {

// What the command line says about a replica. An existing one keeps whatever is left out.
struct ReplicaSettings {
  std::optional<std::string> cohort{};
  std::vector<PublicKey> trusted{};
  std::vector<std::string> only{};
  std::optional<std::uint64_t> cache_size{};
};

// Replays a log stream into a replica, which it creates if need be. A transaction waits in memory
// until it is whole, so a stalled stream never holds the store's write lock.
// If the replica trusts any key, nothing waits or reaches the store without a good signature.
class Applier {
 public:
  Applier(std::string directory, const ReplicaSettings& settings, const std::string& stream_name);

  // If this throws, commit() still keeps the whole transactions that came before the fault.
  void feed(std::string_view bytes);
  // Stores the whole transactions fed so far. `also` may write more in the same update.
  void commit(const std::function<void(Update&)>& also = {});
  // Forgets an unfinished transaction; the next bytes must start a stream.
  void restart();
  // After the last commit of a whole stream: refuses one that brought a trusting replica nothing
  // although it should have.
  void finish();
  void observe_values(ValueObserver observe) { observe_ = std::move(observe); }

  [[nodiscard]] std::size_t bytes_waiting() const { return bytes_waiting_; }
  // Whether so much is waiting that it should be committed before more is read.
  [[nodiscard]] bool batch_is_full() const { return bytes_waiting_ > kLargestBatch; }
  [[nodiscard]] bool in_transaction() const {
    return !frames_.between_frames() || expect_ == Expect::more_blocks ||
           expect_ == Expect::more_entries;
  }
  // Whether the bytes so far end where an exporter had caught up.
  [[nodiscard]] bool ended_cleanly() const { return ended_ && frames_.between_frames(); }
  // Whether `error`, from this applier, is a trusting replica's refusal of what it was sent.
  [[nodiscard]] bool refuses(const Error& error) const;
  [[nodiscard]] const std::vector<PublicKey>& trusted() const { return settings_.trusted; }
  [[nodiscard]] Store* store() { return store_ ? &*store_ : nullptr; }

 private:
  static constexpr std::size_t kLargestBatch = std::size_t{32} << 20U;

  enum class Expect : std::uint8_t { start, transaction, more_blocks, more_entries };

  void accept(Frame frame);
  // These return whether the frame is to be kept for the store.
  bool accept_start(const Frame& frame);
  bool accept_block(const Frame& frame);
  bool accept_entries(const Frame& frame);
  bool admit_signed(const Block& block);
  [[nodiscard]] bool replica_has_passed(Sequence sequence, const Hash& hash);
  void require_continuation_here();
  void hold(Frame frame);
  void require(Expect state) const;
  Store& open_or_create(const Frame& first);

  std::string directory_;
  Head settings_;  // For a replica that has yet to be made.
  std::optional<Store> store_;
  FrameReader frames_;
  std::optional<LogCheck> check_;
  ValueObserver observe_;

  // The stream is checked against itself as it comes, and against the store under the lock.
  Expect expect_ = Expect::start;
  Hash id_{};
  Position position_;
  std::uint64_t entries_ = 0;
  bool skipping_snapshot_ = false;
  bool ended_ = false;

  std::deque<Frame> waiting_;
  std::size_t whole_ = 0;  // How many frames at the front of waiting_ make up whole transactions.
  std::size_t bytes_waiting_ = 0;
};

}  // namespace edgeutils::qsreplay
