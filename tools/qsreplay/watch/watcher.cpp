#include "tools/qsreplay/watch/watcher.h"

#include <algorithm>

namespace edgeutils::qsreplay {

bool Watcher::matches(std::string_view key) const {
  return exact_ ? key == prefix_ : key.starts_with(prefix_);
}

void Watcher::emit(const Reading& reading, bool undoes) {
  present_.emplace_hint(present_.end(), reading.key);
  events_.push_back({std::string(reading.key), std::string(reading.value), reading.sequence,
                     reading.source, undoes});
  event_bytes_ += sizeof(Event) + reading.value.size();
}

void Watcher::emit_deletion(std::string_view key, Sequence sequence, bool undoes) {
  if (present_.erase(std::string(key)) == 0) return;
  events_.push_back({std::string(key), std::nullopt, sequence, Table::data, undoes});
}

// This is used at the start, and whenever the log does not reach back to the last poll.
void Watcher::compare_with_data(const View& view, const Reader& reader, const Overlays& overlays) {
  const auto shows = [&](std::string_view key) {
    return !overlays.contains(key) && !covered_.contains(key);
  };
  const Sequence last = view.head().last.sequence;
  for (const std::string& key : std::vector(present_.begin(), present_.end())) {
    if (shows(key) && !view.find(Table::data, key)) emit_deletion(key, last);
  }
  const auto visit = [&](const Entry& entry) {
    if (shows(entry.key) && entry.sequence > seen_.value_or(0)) {
      emit(reader.fetch(reader.from_data(entry)));
    }
  };
  if (!exact_) {
    view.scan(Table::data, prefix_, visit);
  } else if (const auto entry = view.find(Table::data, prefix_)) {
    visit(*entry);
  }
  seen_ = last;
}

void Watcher::follow_log(const View& view, const Overlays& overlays) {
  constexpr std::size_t kBatchBytes = std::size_t{64} << 20U;
  view.scan_log(seen_.value_or(0), [&](const Block& block) {
    const bool undoes = block.provenance.action == Action::rollback;
    block.for_each([&](const Change& change) {
      if (change.table != Table::data || !matches(change.key)) return;
      if (overlays.contains(change.key) || covered_.contains(change.key)) return;
      if (change.value) {
        emit({{change.key, *change.value, change.sequence}, Table::data}, undoes);
      } else {
        emit_deletion(change.key, change.sequence, undoes);
      }
    });
    seen_ = block.last;
    return event_bytes_ < kBatchBytes;
  });
}

void Watcher::reconcile(const View& view, const Reader& reader, const Overlays& overlays) {
  std::erase_if(covered_, [&](const auto& covered) {
    const auto& [key, digest] = covered;
    if (overlays.contains(key)) return false;
    const auto entry = view.find(Table::data, key);
    if (!entry) {
      emit_deletion(key, view.head().last.sequence, true);
    } else if (const Reading reading = reader.from_data(*entry);
               reader.fingerprint(reading) != digest) {
      emit(reader.fetch(reading), true);
    }
    return true;
  });
  for (const auto& [key, reading] : overlays) {
    if (!matches(key)) continue;
    if (reading.is_deletion) {
      covered_[std::string(key)] = {};
      emit_deletion(key, reading.sequence);
      continue;
    }
    const Hash digest = reader.fingerprint(reading);
    if (std::exchange(covered_[std::string(key)], digest) != digest) emit(reading);
  }
}

std::vector<Event> Watcher::poll(const View& view) {
  if (view.head().cache_size == 0) return advance(view);
  // A value may be out of reach, and the next poll must then start from the same state.
  Watcher trial = *this;
  std::vector<Event> events = trial.advance(view);
  *this = std::move(trial);
  return events;
}

std::vector<Event> Watcher::advance(const View& view) {
  const Reader reader(view);
  exact_ ? reader.require_kept(prefix_) : reader.require_any_kept(prefix_);
  const Overlays overlays = reader.overlays(prefix_);
  const bool first = !seen_;
  if (!seen_ || *seen_ < view.head().base.sequence) {
    compare_with_data(view, reader, overlays);
  } else {
    follow_log(view, overlays);
  }
  caught_up_ = seen_ == view.head().last.sequence;
  if (caught_up_) {
    reconcile(view, reader, overlays);
  } else {
    // We skipped these keys' changes, so must look at them even if the overlay goes meanwhile.
    for (const auto& [key, reading] : overlays) {
      if (matches(key)) covered_.emplace(key, Hash{});
    }
  }
  if (first && !overlays.empty()) {
    std::sort(events_.begin(), events_.end(),
              [](const Event& a, const Event& b) { return a.key < b.key; });
  }
  event_bytes_ = 0;
  return std::exchange(events_, {});
}

}  // namespace edgeutils::qsreplay
