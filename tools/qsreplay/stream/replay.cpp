#include "tools/qsreplay/stream/replay.h"

#include <fmt/core.h>

#include "tools/qsreplay/cache/value_ref.h"
#include "tools/qsreplay/store/history.h"
#include "tools/qsreplay/store/names.h"

namespace edgeutils::qsreplay {
namespace {

void require_same_database(const View& view, const Hash& id) {
  if (id == view.head().id) return;
  throw Refusal(
      view.directory(),
      fmt::format("this log belongs to another database: {}, not {}", hex(id), hex(view.head().id)),
      "check the source, or apply it to a new directory");
}

void require_same_history(const View& view, Sequence sequence, const Hash& hash) {
  if (has_passed(view, view.head().id, sequence, hash)) return;
  throw Refusal(
      view.directory(),
      fmt::format("the histories have diverged: the hashes differ at sequence {}", sequence),
      "two roots have taken writes; keep one, and rebuild the other's replicas from it");
}

}  // namespace

Gap::Gap(const std::string& directory, Sequence have, Sequence offered)
    : Refusal(directory,
              fmt::format("there is a gap: the replica ends at sequence {}, and the stream starts "
                          "after {}",
                          have, offered),
              fmt::format("use 'qsreplay export --after {}'", have)) {}

StreamStart read_start(const Frame& frame) {
  Decoder in(frame.payload, "the start of a log stream");
  StreamStart start{in.fixed<Hash>(), in.fixed<Position>()};
  if (!in.rest().empty()) start.seal = decode_seal(in.rest());
  return start;
}

void for_each_snapshot_entry(const Frame& frame, const std::function<void(const Change&)>& visit) {
  for (Decoder in(frame.payload, "a snapshot"); !in.rest().empty();) {
    const auto sequence = in.fixed<Sequence>();
    visit(read_change(in, sequence));
  }
}

void require_replica(const View& view) {
  if (view.head().role == Role::replica) return;
  throw Refusal(view.directory(), "this is a root, which applies no log but its own",
                "give a replica's directory, or a new one");
}

bool has_passed(const View& view, const Hash& id, Sequence sequence, const Hash& hash) {
  return id == view.head().id &&
         (sequence < view.head().base.sequence || hash_at(view, sequence) == hash);
}

void require_continuation(const View& view, const StreamStart& start) {
  require_same_database(view, start.id);
  const Sequence have = view.head().last.sequence;
  if (start.position.sequence > have) throw Gap(view.directory(), have, start.position.sequence);
  require_same_history(view, start.position.sequence, start.position.hash);
}

Replay::Replay(Update& update, const ValueObserver& observe)
    : update_(&update), observe_(&observe), is_partial_(update.head().is_partial()) {
  require_replica(update);
}

void Replay::play(const Frame& frame) {
  if (frame.kind == FrameKind::block) {
    if (const auto block = read_block(frame.payload)) play_block(*block);
  } else if (frame.kind == FrameKind::origin) {
    require_continuation(*update_, read_start(frame));
  } else if (frame.kind == FrameKind::snapshot) {
    play_snapshot_start(read_start(frame));
  } else if (frame.kind == FrameKind::entries && restoring_) {
    for_each_snapshot_entry(frame, [&](const Change& change) {
      keep(change);
      if (is_partial_) return;
      update_->perform(
          {Table::base, base_key(change.table, change.key), change.value, change.sequence});
    });
  }
}

void Replay::play_snapshot_start(const StreamStart& start) {
  Head& head = update_->edit_head();
  restoring_ = start.position.sequence > head.last.sequence;
  if (!restoring_) return require_continuation(*update_, start);
  require_same_database(*update_, start.id);
  for (const Table table : kReplicatedTables) update_->clear(table);
  update_->clear(Table::log);
  update_->clear(Table::base);
  head.last = head.base = start.position;
  if (start.seal) keep_base_seal(*update_, *start.seal);
}

void Replay::play_block(const Block& block) {
  Head& head = update_->edit_head();
  const Sequence have = head.last.sequence;
  if (block.last <= have) return require_same_history(*update_, block.last, block.hash);
  if (block.first > have + 1) throw Gap(update_->directory(), have, block.first - 1);
  require_same_history(*update_, have, block.previous);
  block.for_each([&](const Change& change) { keep(change); });
  if (is_partial_) {
    head.last = head.base = block.end();
  } else {
    update_->append_block(block.bytes, block.end());
  }
}

void Replay::keep(const Change& change) {
  if (!is_partial_ || change.table == Table::protections) return update_->perform(change);
  const Head& head = update_->head();
  const bool is_cached = head.cache_size != 0 && change.table == Table::data && change.value;
  if (is_cached && *observe_) (*observe_)(change.key, *change.value);
  if (!is_kept(head.only, change.key)) return;
  if (is_cached) {
    update_->set(Table::data, {change.key, digest_record(*change.value), change.sequence});
  } else {
    update_->perform(change);
  }
}

}  // namespace edgeutils::qsreplay
