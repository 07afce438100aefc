#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tools/qsreplay/stream/frame.h"
#include "tools/qsreplay/trust/seal.h"

namespace edgeutils::qsreplay {

// The stream starts after the replica's end.
class Gap : public Refusal {
 public:
  Gap(const std::string& directory, Sequence have, Sequence offered);
};

// The payload of an origin or a snapshot frame.
struct StreamStart {
  Hash id;
  Position position;
  std::optional<SnapshotSeal> seal{};
};
[[nodiscard]] StreamStart read_start(const Frame& frame);

void for_each_snapshot_entry(const Frame& frame, const std::function<void(const Change&)>& visit);

void require_replica(const View& view);
// Whether the replica has this point of the log, or one so much later that it cannot compare.
[[nodiscard]] bool has_passed(const View& view, const Hash& id, Sequence sequence,
                              const Hash& hash);
// Throws Refusal unless a log that goes on from `start` belongs to the replica and leaves no gap.
void require_continuation(const View& view, const StreamStart& start);

// Told of each value that the log sets, before a caching replica reduces it to a digest.
using ValueObserver = std::function<void(std::string_view key, std::string_view value)>;

// Plays frames, which have been checked against each other, into one update of a replica.
class Replay {
 public:
  Replay(Update& update, const ValueObserver& observe);
  void play(const Frame& frame);

 private:
  void play_snapshot_start(const StreamStart& start);
  void play_block(const Block& block);
  void keep(const Change& change);

  Update* update_;
  const ValueObserver* observe_;
  bool is_partial_;
  bool restoring_ = false;
};

}  // namespace edgeutils::qsreplay
