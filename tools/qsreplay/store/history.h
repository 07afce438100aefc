#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "tools/qsreplay/store/store.h"

namespace edgeutils::qsreplay {

// A moment as the user names it.
struct Moment {
  bool is_time = false;
  std::int64_t number = 0;  // A Sequence, or Micros.
  bool day_is_guessed = false;
};

// The last sequence at or before `moment`. Throws if that is to come, or has been compacted away.
[[nodiscard]] Sequence resolve(const View& view, const Moment& moment);
// The last sequence at or before `time`; the base, if the log has nothing that old.
[[nodiscard]] Sequence sequence_at(const View& view, Micros time);
// None if the log no longer, or not yet, holds `sequence`, or if no block ends there.
[[nodiscard]] std::optional<Hash> hash_at(const View& view, Sequence sequence);

// These take sequences from the base to the last, and answer for the data table.
[[nodiscard]] std::optional<Entry> entry_at(const View& view, std::string_view key, Sequence at);

using KeyStates = std::map<std::string_view, std::optional<Entry>>;
// The keys with a change after `after`, up to and including `until`, with nothing filled in.
[[nodiscard]] KeyStates keys_changed(const View& view, Sequence after, Sequence until);
// Fills in what each key held at `at`, in one pass backwards over the log.
void recall(const View& view, Sequence at, KeyStates& keys);

// The replicated tables as they were at `at`, in the encoding of a snapshot and in pieces of about
// 60 KiB. Returns the number of entries.
std::uint64_t write_snapshot(const View& view, Sequence at,
                             const std::function<void(std::string_view)>& write);

// Folds the transactions older than `cutoff` into the base. Returns how many changes they held.
// If there were any, `also` may write more in the same update.
Sequence compact(Store& store, Micros cutoff, const std::function<void(Update&)>& also = {});

}  // namespace edgeutils::qsreplay
