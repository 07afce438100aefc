#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tools/qsreplay/store/store.h"
#include "tools/qsreplay/stream/frame.h"

namespace edgeutils::qsreplay {

// The stream starts after the replica's end.
class Gap : public Refusal {
 public:
  using Refusal::Refusal;
};

// Replays a log stream into a replica, which it creates if need be. A transaction waits in memory
// until it is whole, so a stalled stream never holds the store's write lock.
class Applier {
 public:
  // With no `cohort`, the replica keeps the one it has.
  Applier(std::string directory, std::optional<std::string> cohort, std::string stream_name);

  // If this throws, commit() still keeps the whole transactions that came before the fault.
  void feed(std::string_view bytes);
  // Stores the whole transactions fed so far. `also` may write more in the same update.
  void commit(const std::function<void(Update&)>& also = {});
  // Forgets an unfinished transaction; the next bytes must start a stream.
  void restart();

  [[nodiscard]] std::size_t bytes_waiting() const { return bytes_waiting_; }
  // Enough is waiting that it should be committed, even though more is at hand.
  [[nodiscard]] bool batch_is_full() const { return bytes_waiting_ > kLargestBatch; }
  // Whether the bytes so far end where an exporter had caught up.
  [[nodiscard]] bool ended_cleanly() const { return ended_ && frames_.between_frames(); }
  [[nodiscard]] Store* store() { return store_ ? &*store_ : nullptr; }

 private:
  static constexpr std::size_t kLargestBatch = std::size_t{32} << 20U;

  enum class Expect : std::uint8_t { start, transaction, more_blocks, more_entries };

  void accept(Frame frame);
  void accept_start(const Frame& frame);
  void accept_block(const Frame& frame);
  void accept_entries(const Frame& frame);
  void require(Expect state) const;
  Store& open_or_create(const Frame& first);

  std::string directory_;
  std::optional<std::string> cohort_;
  std::optional<Store> store_;
  FrameReader frames_;

  // The stream is checked against itself as it comes, and against the store under the lock.
  Expect expect_ = Expect::start;
  Hash id_{};
  Position position_;
  std::uint64_t entries_ = 0;
  bool ended_ = false;

  std::deque<Frame> waiting_;
  std::size_t whole_ = 0;  // So many of waiting_ make up whole transactions.
  std::size_t bytes_waiting_ = 0;
};

}  // namespace edgeutils::qsreplay
