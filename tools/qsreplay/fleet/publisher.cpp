#include "tools/qsreplay/fleet/publisher.h"

#include <fmt/core.h>

#include "tools/qsreplay/fleet/streams.h"
#include "tools/qsreplay/store/history.h"

namespace edgeutils::qsreplay {

std::optional<LogMark> Publisher::find_own_mark(const jsStreamInfo& stream) {
  const Head head = View(*store_).head();
  const PublicKey key = Signers(View(*store_)).current();
  std::optional<LogMark> foreign;
  bool saw_own_database = false;
  const auto is_own = [&](const std::optional<LogMark>& mark, std::uint64_t index) {
    if (!mark && !head.is_signed) throw_not_a_log(*connection_);
    if (!mark) return false;
    if (mark->id == hex(head.id))
      saw_own_database = true;
    else
      foreign = mark;
    if (head.is_signed && !mark->is_signed_by(key, index)) return false;
    own_index_ = index;
    return true;
  };
  auto mark = last_log_mark(*connection_, stream, own_index_, is_own);
  // At the start, a stream with nothing of ours is more likely another fleet's than a forgery.
  return mark || saw_own_database || has_synchronised_ ? mark : foreign;
}

void Publisher::synchronise() {
  ensure_stream(*connection_, "status", copies_);
  const auto stream = ensure_stream(*connection_, "log", copies_);
  const auto last = find_own_mark(*stream);
  const View view(*store_);
  const Head& head = view.head();
  index_ = stream->State.LastSeq;
  empty_ = !last;
  mark_ = last.value_or(LogMark{hex(head.id), 0, 0, hex(head.id), 0});

  if (mark_.id != hex(head.id)) {
    throw Refusal(
        connection_->name(),
        fmt::format("the stream belongs to another database: {}, not {}", mark_.id, hex(head.id)),
        "give this one its own --fleet-name");
  }
  const auto hash = hash_at(view, mark_.sequence);
  if (mark_.sequence >= head.base.sequence && (!hash || hex(*hash) != mark_.hash)) {
    throw Refusal(connection_->name(),
                  fmt::format("the stream has diverged from this root: it holds a sequence {} "
                              "that was not written here",
                              mark_.sequence),
                  "is there a second root? Promote only a replica that has followed to the end");
  }
  has_synchronised_ = true;
}

bool Publisher::stream_is_as_left() const {
  const auto stream = connection_->stream_info("log");
  return stream && stream->State.LastSeq == index_ && stream->State.Msgs != 0 &&
         connection_->stream_info("status");
}

// Moves past what others have appended. False if there is nothing, or if a root with our key did
// it.
bool Publisher::skip_rubbish(const PublicKey& key) {
  constexpr std::uint64_t kMostSkipped = 1000;
  const std::uint64_t before = index_;
  while (index_ - before < kMostSkipped) {
    const Message message = log_message_at(*connection_, index_ + 1);
    if (!message) return index_ != before;
    const auto mark = read_log_mark(message);
    if (mark && mark->is_signed_by(key, index_ + 1)) break;
    ++index_;
  }
  return false;
}

void Publisher::publish_message(std::string_view payload, LogMark mark,
                                const std::optional<SigningKey>& key) {
  natsMsg* made = nullptr;
  connection_->check(natsMsg_Create(&made, connection_->options().subject("log").c_str(), nullptr,
                                    payload.data(), static_cast<int>(payload.size())),
                     "make a message");
  const Message message(made);
  for (;;) {
    if (key) mark.sign(*key, index_ + 1);
    natsMsgHeader_Set(made, kLogMarkHeader, format_log_mark(mark).c_str());
    // Set here because libnats leaves the header out when the number is 0.
    natsMsgHeader_Set(made, "Nats-Expected-Last-Sequence", std::to_string(index_).c_str());
    jsErrCode code{};
    const natsStatus status =
        js_PublishMsg(nullptr, connection_->jetstream(), made, nullptr, &code);
    if (key && code == JSStreamWrongLastSequenceErr && skip_rubbish(key->public_key())) continue;
    connection_->check(status, "publish", code);
    break;
  }
  own_index_ = ++index_;
  empty_ = false;
}

void Publisher::publish_run(Exporter exporter, bool is_snapshot) {
  const auto key = root_key(View(*store_));
  LogMark mark = mark_;
  mark.part = 0;
  do {
    const std::string piece = exporter.next(View(*store_));
    for (std::string_view rest = piece; !rest.empty(); ++mark.part) {
      const std::string_view payload = rest.substr(0, connection_->largest_payload());
      rest.remove_prefix(payload.size());
      if (rest.empty() && !exporter.in_transaction()) {
        mark.sequence = exporter.position().sequence;
        mark.hash = hex(exporter.position().hash);
        if (is_snapshot) mark.snapshot = mark.sequence;
      }
      publish_message(payload, mark, key);
    }
  } while (exporter.in_transaction());
  mark_ = mark;
}

// Everything, if `index` is 0.
void Publisher::purge_before(std::uint64_t index) {
  jsOptions options;
  jsOptions_Init(&options);
  options.Stream.Purge.Sequence = index;
  jsErrCode code{};
  const natsStatus status = js_PurgeStream(
      connection_->jetstream(), connection_->options().stream("log").c_str(), &options, &code);
  connection_->check(status, "trim the stream", code);
}

void Publisher::publish_snapshot() {
  const std::uint64_t start = index_ + 1;
  publish_run(Exporter::from_snapshot(), true);
  if (start > 1) purge_before(start);  // To NATS, "before 1" means everything.
}

bool Publisher::make_room() {
  const auto stream = connection_->stream_info("log");
  if (!stream) return false;
  const std::pair attempt(View(*store_).head().last.sequence, stream->State.Bytes);
  if (std::exchange(last_attempt_, attempt) == attempt) return false;
  const std::size_t size = Exporter::from_snapshot().next(View(*store_)).size();
  if (size > stream->State.Bytes / 10 * 9) return false;
  purge_before(0);
  synchronise();
  publish_snapshot();
  return true;
}

bool Publisher::publish_more() {
  const Sequence oldest = export_start(View(*store_)).position.sequence;
  const bool lacks_changes = empty_ || mark_.sequence < View(*store_).head().last.sequence;
  if (lacks_changes && mark_.sequence >= oldest) {
    publish_run(Exporter(mark_.sequence), false);
  } else if (lacks_changes || mark_.snapshot < oldest) {
    publish_snapshot();  // The stream forgets what was compacted, or signed by an earlier key.
  } else {
    return false;
  }
  return true;
}

}  // namespace edgeutils::qsreplay
