#include "tools/qsreplay/store/history.h"

#include <fmt/core.h>

#include "tools/qsreplay/store/clock.h"

namespace edgeutils::qsreplay {
namespace {

// Times never fall along the log, so one write under a wrong clock dates all later ones too.
Sequence require_plausible_time(const View& view, Sequence found) {
  constexpr Micros kClockSkew = 300'000'000;
  if (found == view.head().last.sequence) return found;
  const Micros next = view.block_at(found + 1).provenance.time;
  if (next <= now_micros() + kClockSkew) return found;
  throw Error(view.directory(),
              fmt::format("sequence {} is dated {}, in the future, so a time cannot name a moment",
                          found + 1, format_micros(next)),
              "a clock is or was wrong; give a sequence from 'qsreplay log'");
}

// The last change to each key of `table` up to `at`, in key order. Deletions are among them.
void scan_past(const View& view, Table table, Sequence at,
               const std::function<void(const Change&)>& visit) {
  std::map<std::string_view, Change> logged;
  view.scan_log(view.head().base.sequence, [&](const Block& block) {
    if (block.last > at) return false;
    block.for_each([&](const Change& change) {
      if (change.table == table) logged[change.key] = change;
    });
    return true;
  });
  auto next = logged.begin();
  view.scan(Table::base, base_key(table, ""), [&](const Entry& entry) {
    const std::string_view key = entry.key.substr(1);
    for (; next != logged.end() && next->first < key; ++next) visit(next->second);
    if (next == logged.end() || next->first != key)
      visit({table, key, entry.value, entry.sequence});
  });
  for (; next != logged.end(); ++next) visit(next->second);
}

}  // namespace

Sequence sequence_at(const View& view, Micros time) {
  Sequence low = view.head().base.sequence;
  Sequence high = view.head().last.sequence;
  while (low < high) {  // Times never fall along the log.
    const Block block = view.block_at(low + (high - low + 1) / 2);
    if (block.provenance.time <= time) {
      low = block.last;
    } else {
      high = block.first - 1;
    }
  }
  return low;
}

Sequence resolve(const View& view, const Moment& moment) {
  const Head& head = view.head();
  const auto sequence = static_cast<Sequence>(moment.number);
  if (moment.is_time ? moment.number < head.base.time : sequence < head.base.sequence) {
    throw Error(view.directory(),
                fmt::format("history starts at sequence {} ({}); anything older has been compacted",
                            head.base.sequence, format_micros(head.base.time)),
                "choose a later moment, or ask a copy that keeps more history");
  }
  if (moment.is_time) return require_plausible_time(view, sequence_at(view, moment.number));
  if (sequence > head.last.sequence) {
    throw Error(
        view.directory(),
        fmt::format("there is no sequence {}: the last is {}", sequence, head.last.sequence),
        "see 'qsreplay log'; write a time as 2025-11-18T11:20:00Z or @EPOCH");
  }
  return sequence;
}

std::optional<Hash> hash_at(const View& view, Sequence sequence) {
  const Head& head = view.head();
  if (sequence == head.last.sequence) return head.last.hash;
  if (sequence == head.base.sequence) return head.base.hash;
  if (sequence < head.base.sequence || sequence > head.last.sequence) return std::nullopt;
  const Block block = view.block_at(sequence);
  return block.last == sequence ? std::optional(block.hash) : std::nullopt;
}

std::optional<Entry> entry_at(const View& view, std::string_view key, Sequence at) {
  try {
    const auto current = view.find(Table::data, key);
    if (current && current->sequence <= at) return current;
  } catch (const Damage&) {  // The log has its own copy.
  }
  KeyStates keys{{key, std::nullopt}};
  recall(view, at, keys);
  return keys.begin()->second;
}

KeyStates keys_changed(const View& view, Sequence after, Sequence until) {
  KeyStates keys;
  view.scan_log(after, [&](const Block& block) {
    block.for_each([&](const Change& change) {
      if (change.table == Table::data && change.sequence > after && change.sequence <= until) {
        keys.emplace_hint(keys.end(), change.key, std::nullopt);
      }
    });
    return block.last < until;
  });
  return keys;
}

void recall(const View& view, Sequence at, KeyStates& keys) {
  KeyStates found;
  std::vector<Change> changes;
  for (Sequence next = at; next > view.head().base.sequence && !keys.empty();) {
    const Block block = view.block_at(next);
    block.for_each([&](const Change& change) {
      if (change.table == Table::data && change.sequence <= at) changes.push_back(change);
    });
    for (; !changes.empty(); changes.pop_back()) {
      const Change& change = changes.back();
      auto wanted = keys.extract(change.key);
      if (wanted.empty()) continue;
      wanted.mapped().reset();
      if (const auto value = change.value) {
        wanted.mapped() = Entry{change.key, *value, change.sequence};
      }
      found.insert(std::move(wanted));
    }
    next = block.first - 1;
  }
  for (auto& [key, entry] : keys) {
    entry = view.find(Table::base, base_key(Table::data, key));
    if (entry) entry->key = key;
  }
  keys.merge(found);
}

std::uint64_t write_snapshot(const View& view, Sequence at,
                             const std::function<void(std::string_view)>& write) {
  constexpr std::size_t kPiece = std::size_t{60} << 10U;
  std::string piece;
  std::uint64_t count = 0;
  const auto add = [&](const Change& change) {
    if (!change.value) return;
    piece += bytes_of(change.sequence);
    append_change(piece, change);
    ++count;
    if (piece.size() < kPiece) return;
    write(piece);
    piece.clear();
  };
  for (const Table table : kReplicatedTables) {
    if (at == view.head().last.sequence) {
      view.scan(table, "", [&](const Entry& entry) {
        add({table, entry.key, entry.value, entry.sequence});
      });
    } else {
      scan_past(view, table, at, add);
    }
  }
  if (!piece.empty()) write(piece);
  return count;
}

Sequence compact(Store& store, Micros cutoff, const std::function<void(Update&)>& also) {
  Update update(store);
  const Sequence start = update.head().base.sequence;
  Position end = update.head().base;
  std::vector<Sequence> folded;
  update.scan_log(start, [&](const Block& block) {
    if (block.provenance.time > cutoff) return false;
    block.for_each([&](const Change& change) {
      const std::string key = base_key(change.table, change.key);
      update.perform({Table::base, key, change.value, change.sequence});
    });
    end = block.end();
    folded.push_back(block.last);
    return true;
  });
  if (folded.empty()) return 0;
  for (const Sequence last : folded) update.erase_block(last);
  update.edit_head().base = end;
  if (also) also(update);
  update.commit();
  return end.sequence - start;
}

}  // namespace edgeutils::qsreplay
