#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "tools/qsreplay/store/hash.h"

namespace edgeutils::qsreplay {

using Sequence = std::uint64_t;  // Changes count from 1; 0 is the empty store.
using Micros = std::int64_t;     // Since 1970, UTC.

inline constexpr std::size_t kMaxKeySize = 480;  // Leaves room for our suffixes in LMDB's 511.
inline constexpr std::size_t kMaxValueSize = std::size_t{64} << 20U;
inline constexpr std::size_t kMaxAuthorSize = 256;
inline constexpr std::size_t kMaxMessageSize = 4096;

// The numbers of both enumerations are stored: see qsreplay-store(5).
enum class Table : std::uint8_t {
  data,
  staged,
  rollouts,
  protections,
  failures,
  // The tables from here on are local: the log does not change them.
  log,
  base,
  meta,
  overrides,
  hooks,
};
inline constexpr std::array kReplicatedTables{Table::data, Table::staged, Table::rollouts,
                                              Table::protections, Table::failures};
inline constexpr std::array kTableNames{"data", "staged", "rollouts", "protections", "failures",
                                        "log",  "base",   "meta",     "overrides",   "hooks"};
[[nodiscard]] inline const char* name_of(Table table) {
  return kTableNames.at(static_cast<std::size_t>(table));
}

// Beside protected prefixes, the protections table holds who signs the log and who may write.
// Those records start with a byte that no user's key can have.
inline constexpr std::string_view kTrustRecords = "\1";
inline constexpr std::string_view kSignersRecord = "\1signers";
inline constexpr std::string_view kKeyChangeRecord = "\1snapshot";
inline constexpr std::string_view kGrantRecords = "\1grant/";

// The command behind a transaction.
enum class Action : std::uint8_t {
  put,
  del,
  import,
  rollback,
  protect,
  rollout,
  sign,
  grant,
  sync
};
[[nodiscard]] inline const char* name_of(Action action) {
  constexpr std::array kNames{"put",     "del",  "import", "rollback", "protect",
                              "rollout", "sign", "grant",  "sync"};
  return kNames.at(static_cast<std::size_t>(action));
}

struct Change {
  Table table = Table::data;
  std::string_view key;
  std::optional<std::string_view> value;  // None deletes the key.
  Sequence sequence = 0;
};

// What the changes of one transaction share.
struct Provenance {
  Action action = Action::put;
  bool forced = false;
  Micros time = 0;
  std::string_view author;
  std::string_view message;
};

// The end of a transaction. Equal hashes there mean equal histories up to there.
struct Position {
  Sequence sequence = 0;
  Hash hash{};
  Micros time = 0;

  bool operator==(const Position&) const = default;
};
static_assert(sizeof(Position) == 32, "stored as it lies in memory");

}  // namespace edgeutils::qsreplay
