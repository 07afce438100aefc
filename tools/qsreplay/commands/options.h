#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/units.h"
#include "tools/qsreplay/fleet/nats_options.h"
#include "tools/qsreplay/read/reader.h"
#include "tools/qsreplay/write/request.h"

namespace edgeutils::qsreplay {

enum class Format : std::uint8_t { text, json, prometheus };

// The command line. Each command reads the members that its options set.
struct Options {
  std::string db;
  NatsOptions nats;
  Format format = Format::text;

  std::optional<std::string> key;  // Or a prefix.
  std::optional<std::string> value;
  std::string file = "-";
  Intent intent;
  bool allow_empty = false;
  bool each = false;
  std::optional<Sequence> if_sequence;
  bool remove = false;

  std::optional<std::string> signing_key;
  std::optional<std::string> voucher;
  std::vector<std::string> trust;
  std::optional<std::string> public_key;
  std::vector<std::string> writable;
  bool may_protect = false;

  std::optional<std::string> dir;
  bool prune = false;
  bool dry_run = false;

  std::optional<Moment> at;
  std::optional<Moment> since;
  std::optional<Moment> until;
  std::optional<std::uint64_t> last_count;
  bool batch = false;
  bool values = false;
  bool exit_code = false;
  Duration older_than{};

  std::optional<std::string> exec;
  std::optional<std::string> on_delete;
  bool once = false;
  bool latest = false;
  bool forget = false;

  Sequence sequence = 0;
  bool follow = false;
  std::optional<std::string> cohort;
  std::optional<std::string> name;
  std::vector<std::string> only;
  std::optional<std::uint64_t> cache_size;
  bool accept_writes = false;
  unsigned replicas = 0;

  std::optional<std::string> other;
  bool fleet = false;
  bool sequence_only = false;

  std::optional<std::string> stages;
  std::optional<std::string> health;
  std::optional<std::string> ready;
  std::optional<Duration> soak;
  std::optional<Duration> interval;
  std::optional<Duration> timeout;
  std::optional<std::uint32_t> tolerate;
  bool resume = false;
  bool abort = false;

  [[nodiscard]] const std::string& directory() const;  // Throws if none was given.
  [[nodiscard]] const NatsOptions& required_nats() const;
  [[nodiscard]] std::string checked_key() const;
  [[nodiscard]] std::string checked_prefix() const;
  // VALUE, or standard input; refuses an empty one unless that is allowed.
  [[nodiscard]] std::string read_value() const;
  [[nodiscard]] Intent authored_intent() const;  // With the default author.
  // PREFIX with a slash at its end, unless it is empty.
  [[nodiscard]] std::string directory_prefix() const;
  [[nodiscard]] std::optional<SigningKey> read_signing_key() const;
  [[nodiscard]] std::vector<PublicKey> read_trusted_keys() const;
};

// Throws a usage error if `clash`.
void forbid(bool clash, const char* where, const char* cause, const char* hint);

}  // namespace edgeutils::qsreplay
