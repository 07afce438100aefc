#include "tools/qsreplay/stream/applier.h"

#include <fmt/core.h>

#include <algorithm>

namespace edgeutils::qsreplay {
namespace {

std::vector<std::string> sorted_prefixes(std::vector<std::string> prefixes) {
  std::ranges::sort(prefixes);
  prefixes.erase(std::unique(prefixes.begin(), prefixes.end()), prefixes.end());
  return prefixes;
}

// Returns whether anything changed.
bool amend_head(Head& head, const ReplicaSettings& settings) {
  const Head before = head;
  head.cohort = settings.cohort.value_or(head.cohort);
  if (!settings.trusted.empty()) head.trusted = settings.trusted;
  if (!settings.only.empty()) head.only = sorted_prefixes(settings.only);
  head.cache_size = settings.cache_size.value_or(head.cache_size);
  return head != before;
}

}  // namespace

Applier::Applier(std::string directory, const ReplicaSettings& settings,
                 const std::string& stream_name)
    : directory_(std::move(directory)), frames_(stream_name) {
  if (Store::exists(directory_)) {
    Update update(store_.emplace(directory_, Access::write));
    require_replica(update);
    const Head before = update.head();
    const bool changed = amend_head(update.edit_head(), settings);
    settings_ = update.head();
    if (settings_.only != before.only || (settings_.cache_size == 0) != (before.cache_size == 0)) {
      throw Refusal(directory_, "this replica was not made with that --only or --cache",
                    "what a replica keeps cannot change; make another in a new directory");
    }
    if (changed) update.commit();
  } else {
    amend_head(settings_, settings);
  }
  if (!settings_.trusted.empty()) check_.emplace(settings_.trusted, stream_name);
}

void Applier::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    if (auto frame = frames_.take(bytes)) accept(std::move(*frame));
  }
}

bool Applier::refuses(const Error& error) const {
  return check_ &&
         (error.status() == Exit::finding || dynamic_cast<const BadStream*>(&error) != nullptr ||
          dynamic_cast<const Undecodable*>(&error) != nullptr);
}

void Applier::restart() {
  frames_ = FrameReader(frames_.name());
  accept(Frame{});
}

void Applier::require(Expect state) const {
  if (expect_ != state) throw frames_.damaged("a frame is out of place");
}

bool Applier::replica_has_passed(Sequence sequence, const Hash& hash) {
  return store_ && has_passed(View(*store_), id_, sequence, hash);
}

void Applier::require_continuation_here() {
  if (store_) return require_continuation(View(*store_), {id_, position_});
  if (position_.sequence != 0) throw Gap(directory_, 0, position_.sequence);
}

bool Applier::accept_start(const Frame& frame) {
  require(Expect::start);
  const StreamStart start = read_start(frame);
  const bool is_snapshot = frame.kind == FrameKind::snapshot;
  // The store may refuse a stream that does not continue the last one, so that one is saved first.
  if (is_snapshot || start.id != id_ || start.position != position_) commit();
  id_ = start.id;
  position_ = start.position;
  entries_ = 0;
  expect_ = is_snapshot ? Expect::more_entries : Expect::transaction;
  if (!check_) return true;

  if (waiting_.empty()) {
    std::optional<View> view;
    check_->start_from(store_ ? &view.emplace(*store_) : nullptr);
  }
  skipping_snapshot_ = is_snapshot && replica_has_passed(position_.sequence, position_.hash);
  // An origin has no signature. The first good block after it stands for it.
  if (!is_snapshot || skipping_snapshot_) return false;
  check_->start_snapshot(id_, position_, start.seal);
  return true;
}

// A signed block may still be out of order. That is found now, so that it cannot spoil a batch.
bool Applier::admit_signed(const Block& block) {
  const bool opens_batch = waiting_.empty();
  if (opens_batch && replica_has_passed(block.last, block.hash)) return false;
  // After a gap, even a real block may have a key that we have yet to learn.
  if (opens_batch && position_.sequence > (store_ ? View(*store_).head().last.sequence : 0))
    require_continuation_here();
  if (check_) check_->check_block(id_, block);
  if (opens_batch) {
    require_continuation_here();
    hold({FrameKind::origin, Encoder().fixed(id_).fixed(position_).take()});
  }
  return true;
}

bool Applier::accept_block(const Frame& frame) {
  const auto block = read_block(frame.payload);
  if (!block) throw frames_.damaged("a block does not match its hash");
  if (block->first != position_.sequence + 1 || block->previous != position_.hash) {
    throw frames_.damaged(
        fmt::format("the hash chain breaks after sequence {}", position_.sequence));
  }
  require(block->opens ? Expect::transaction : Expect::more_blocks);
  const bool is_wanted = !check_ || admit_signed(*block);
  position_ = block->end();
  expect_ = block->closes ? Expect::transaction : Expect::more_blocks;
  return is_wanted;
}

bool Applier::accept_entries(const Frame& frame) {
  require(Expect::more_entries);
  const bool is_checked = !skipping_snapshot_;
  if (frame.kind == FrameKind::entries) {
    for_each_snapshot_entry(frame, [&](const Change&) { ++entries_; });
    if (check_ && is_checked) check_->add_entries(frame.payload);
    return is_checked;
  }
  if (frame.payload != bytes_of(entries_)) throw frames_.damaged("part of a snapshot is missing");
  if (check_ && is_checked) check_->finish_snapshot();
  expect_ = Expect::transaction;
  return is_checked;
}

void Applier::hold(Frame frame) {
  bytes_waiting_ += frame.payload.size();
  waiting_.push_back(std::move(frame));
}

void Applier::finish() {
  if (!check_) return;
  require_continuation_here();
  if (!store_) check_->refuse("the stream holds nothing that is signed");
  const Sequence have = View(*store_).head().last.sequence;
  if (skipping_snapshot_ && position_.sequence < have) {
    check_->refuse(
        fmt::format("this is an old snapshot: the stream ends at sequence {}, and the "
                    "replica has {}",
                    position_.sequence, have));
  }
}

void Applier::accept(Frame frame) {
  ended_ = false;
  bool is_wanted = false;
  switch (frame.kind) {
    case FrameKind::preamble:
      for (; waiting_.size() > whole_; waiting_.pop_back()) {
        bytes_waiting_ -= waiting_.back().payload.size();
      }
      expect_ = Expect::start;
      return;
    case FrameKind::end:
      require(Expect::transaction);
      if (frame.payload != bytes_of(position_)) throw frames_.damaged("a block is missing");
      ended_ = true;
      return;
    case FrameKind::origin:
    case FrameKind::snapshot: is_wanted = accept_start(frame); break;
    case FrameKind::block: is_wanted = accept_block(frame); break;
    case FrameKind::entries:
    case FrameKind::snapshot_end: is_wanted = accept_entries(frame); break;
    default: throw frames_.damaged("a frame is of an unknown kind");
  }
  if (is_wanted) hold(std::move(frame));
  if (expect_ == Expect::transaction) whole_ = waiting_.size();
}

Store& Applier::open_or_create(const Frame& first) {
  if (store_) return *store_;
  const StreamStart start = read_start(first);
  if (first.kind == FrameKind::origin && start.position.sequence != 0 &&
      !Store::exists(directory_)) {
    throw Gap(directory_, 0, start.position.sequence);
  }
  Store::create(directory_, start.id, Role::replica, settings_);
  return store_.emplace(directory_, Access::write);
}

void Applier::commit(const std::function<void(Update&)>& also) {
  if (whole_ == 0) return;
  // The frames leave the queue first, so that a batch that the store refuses is not tried again.
  std::deque<Frame> batch;
  for (; whole_ > 0; --whole_, waiting_.pop_front()) {
    bytes_waiting_ -= waiting_.front().payload.size();
    batch.push_back(std::move(waiting_.front()));
  }
  Update update(open_or_create(batch.front()));
  const Position before = update.head().last;
  Replay replay(update, observe_);
  for (; !batch.empty(); batch.pop_front()) replay.play(batch.front());
  if (update.head().last == before) return;
  if (also) also(update);
  update.commit();
}

}  // namespace edgeutils::qsreplay
