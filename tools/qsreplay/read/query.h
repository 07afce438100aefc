#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "tools/qsreplay/store/history.h"

namespace edgeutils::qsreplay {

// One question to a store, the same whether that is in this process or across NATS.
struct Query {
  enum class Kind : std::uint8_t {
    get,    // A row if the key exists, now or at `since`.
    list,   // A row for each key under the prefix.
    keys,   // The same without values.
    log,    // A row for each change.
    diff,   // Two rows, before and after, for each key that differs between `since` and `until`.
    sync,   // The same, between the present and `files`.
    trust,  // The records under kTrustRecords.
  };

  Kind kind = Kind::get;
  std::string key{};
  std::optional<Moment> since{};
  std::optional<Moment> until{};
  std::optional<std::uint64_t> last_count{};
  std::optional<std::string> cohort{};
  std::string files{};
  bool prune = false;
};

struct Row {
  Change change;
  // These two are for the log.
  Provenance provenance{};
  bool flips = false;
};
using RowVisitor = std::function<void(const Row&)>;

// A row lasts only until `visit` returns; of a pair, the first lasts until the second has been
// seen.
void run_query(const View& view, const Query& query, const RowVisitor& visit);

// The key as the user knows it, without what some tables add. Empty for a record of trust.
[[nodiscard]] std::string_view user_key(const Change& change);

[[nodiscard]] std::string encode(const Query& query);
[[nodiscard]] Query decode_query(std::string_view bytes);
[[nodiscard]] std::string encode(const Row& row);
[[nodiscard]] Row decode_row(Decoder& in);

}  // namespace edgeutils::qsreplay
