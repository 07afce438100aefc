#pragma once

#include <cstdint>
#include <string_view>

#include "tools/qsreplay/fleet/log_mark.h"
#include "tools/qsreplay/stream/exporter.h"

namespace edgeutils::qsreplay {

// Keeps the fleet's stream level with the root's log. The last message says where to go on, and
// each publish names the message that it expects to follow, so neither a retry nor a second root
// can interleave. A signed root passes over messages that it did not sign. After any throw, call
// synchronise() again.
class Publisher {
 public:
  // `copies` of each stream; 0 means three in a cluster, and otherwise one.
  Publisher(const Connection& connection, Store& store, unsigned copies)
      : connection_(&connection), store_(&store), copies_(copies) {}

  // Makes the streams if need be. Refuses a stream whose history is not this root's.
  void synchronise();
  [[nodiscard]] bool stream_is_as_left() const;
  // Publishes some of what the stream lacks. False if it lacks nothing.
  bool publish_more();
  // Replaces all that the stream holds.
  void publish_snapshot();
  // After QuotaFull: empties the stream and publishes a snapshot, if that takes less room.
  bool make_room();

 private:
  [[nodiscard]] std::optional<LogMark> find_own_mark(const jsStreamInfo& stream);
  void purge_before(std::uint64_t index);
  void publish_run(Exporter exporter, bool is_snapshot);
  [[nodiscard]] bool skip_rubbish(const PublicKey& key);
  void publish_message(std::string_view payload, LogMark mark,
                       const std::optional<SigningKey>& key);

  const Connection* connection_;
  Store* store_;
  unsigned copies_;
  LogMark mark_;
  std::uint64_t index_ = 0;      // JetStream's sequence of the last message.
  std::uint64_t own_index_ = 0;  // The same for the last message that is known to be ours.
  bool empty_ = true;
  bool has_synchronised_ = false;
  std::pair<Sequence, std::uint64_t> last_attempt_;  // What make_room() last measured.
};

}  // namespace edgeutils::qsreplay
