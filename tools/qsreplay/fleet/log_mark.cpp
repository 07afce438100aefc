#include "tools/qsreplay/fleet/log_mark.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "tools/qsreplay/fleet/tail.h"
#include "tools/qsreplay/store/encoding.h"

namespace edgeutils::qsreplay {
namespace {

std::string mark_fields(const LogMark& mark) {
  return fmt::format("1 {} {} {} {} {}", mark.id, mark.part, mark.sequence, mark.hash,
                     mark.snapshot);
}

Digest mark_digest(const LogMark& mark, std::uint64_t index) {
  return digest_of({"qsreplay mark", bytes_of(index), mark_fields(mark)});
}

}  // namespace

void LogMark::sign(const SigningKey& key, std::uint64_t index) {
  signature = encode_base64(bytes_of(key.sign(mark_digest(*this, index))));
}

bool LogMark::is_signed_by(const PublicKey& key, std::uint64_t index) const {
  std::string bytes;
  return decode_base64(signature, bytes) && bytes.size() == sizeof(Signature) &&
         qsreplay::is_signed_by(key, mark_digest(*this, index), load<Signature>(bytes.data()));
}

std::string format_log_mark(const LogMark& mark) {
  return mark_fields(mark) + (mark.signature.empty() ? "" : " " + mark.signature);
}

std::optional<LogMark> read_log_mark(const Message& message) {
  const std::string header = header_of(message, kLogMarkHeader);
  const auto words = split_words(header);
  if (words.size() < 6 || words[0] != "1") return std::nullopt;
  const auto part = to_unsigned(words[2]);
  const auto sequence = to_unsigned(words[3]);
  const auto snapshot = to_unsigned(words[5]);
  if (!part || !sequence || !snapshot) return std::nullopt;
  return LogMark{std::string(words[1]), *part,     *sequence,
                 std::string(words[4]), *snapshot, std::string(words.size() > 6 ? words[6] : "")};
}

void throw_not_a_log(const Connection& connection) {
  throw Refusal(connection.name(), "the stream holds a message that is not a log of format 1",
                "use a newer qsreplay; if another program wrote it, choose another --fleet-name");
}

Message log_message_at(const Connection& connection, std::uint64_t index) {
  natsMsg* message = nullptr;
  jsErrCode code{};
  const natsStatus status =
      js_GetMsg(&message, connection.jetstream(), connection.options().stream("log").c_str(), index,
                nullptr, &code);
  if (status != NATS_NOT_FOUND) connection.check(status, "read the end of the stream", code);
  return Message(message);
}

std::optional<LogMark> last_log_mark(const Connection& connection, const jsStreamInfo& stream,
                                     std::uint64_t from, const MarkFilter& accept) {
  constexpr std::uint64_t kMostSearched = 256;
  const jsStreamState& state = stream.State;
  if (state.Msgs == 0) return std::nullopt;
  // Over a quota, nats-server 2.9 numbers a message and then deletes it, so the last may be gone.
  if (const Message last = log_message_at(connection, state.LastSeq)) {
    if (auto mark = read_log_mark(last); accept(mark, state.LastSeq)) return mark;
  }
  const std::uint64_t start = state.FirstSeq + state.Msgs - std::min(state.Msgs, kMostSearched);
  Tail tail(connection, "log", from > state.LastSeq ? start : std::max(start, from));
  std::optional<LogMark> found;
  while (const auto delivery = tail.next(std::chrono::seconds(1))) {
    if (auto mark = read_log_mark(delivery->message); accept(mark, delivery->index))
      found = std::move(mark);
    if (delivery->still_to_come == 0 || delivery->index >= state.LastSeq) break;
  }
  return found;
}

}  // namespace edgeutils::qsreplay
