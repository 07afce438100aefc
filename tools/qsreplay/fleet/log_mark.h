#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "tools/qsreplay/fleet/connection.h"
#include "tools/qsreplay/store/change.h"
#include "tools/qsreplay/store/crypto.h"

namespace edgeutils::qsreplay {

inline constexpr const char* kLogMarkHeader = "Qsreplay-Log";

// The header of each message of the log. A run of messages, counted from part 0, is a log stream.
struct LogMark {
  std::string id;
  std::uint64_t part = 0;
  // Where the finished runs end, including the one that this message may finish.
  Sequence sequence = 0;
  std::string hash;
  Sequence snapshot = 0;  // Of the newest snapshot published.
  std::string
      signature{};  // By a signed root, over the rest and the message's place in the stream.

  void sign(const SigningKey& key, std::uint64_t index);
  [[nodiscard]] bool is_signed_by(const PublicKey& key, std::uint64_t index) const;
};

[[nodiscard]] std::string format_log_mark(const LogMark& mark);
[[nodiscard]] std::optional<LogMark> read_log_mark(const Message& message);
[[noreturn]] void throw_not_a_log(const Connection& connection);
// Null if the log stream has no such message.
[[nodiscard]] Message log_message_at(const Connection& connection, std::uint64_t index);

// The newest mark that `accept` takes, given its place in the stream; `accept` gets none for a
// message that has no mark. The search goes back a few hundred messages, and not before `from`.
using MarkFilter = std::function<bool(const std::optional<LogMark>&, std::uint64_t index)>;
[[nodiscard]] std::optional<LogMark> last_log_mark(const Connection& connection,
                                                   const jsStreamInfo& stream, std::uint64_t from,
                                                   const MarkFilter& accept);

}  // namespace edgeutils::qsreplay
