#include "tools/cmsketch/rate/window_counter.h"

#include <algorithm>

#include "common/sketch/hash.h"
#include "tools/cmsketch/sizing.h"

namespace edgeutils::cmsketch {
namespace {

constexpr Duration kUsualLateness = std::chrono::seconds(5);
constexpr std::int64_t kMaxLateWindows = 10;
constexpr std::size_t kBytesPerHistory = 128;
// On a quiet log, clearing a sketch for every window would cost more than all else.
constexpr std::size_t kSmallestGeneration = 1024;

}  // namespace

std::size_t WindowCounter::KeyHash::operator()(std::string_view key) const { return hash_key(key); }

WindowCounter::WindowCounter(Duration window, std::uint64_t limit, const SketchShape& shape)
    : tick_length_(window / kTicksPerWindow),
      kept_ticks_(kTicksPerWindow + std::clamp(kUsualLateness / tick_length_, kTicksPerWindow,
                                               kMaxLateWindows * kTicksPerWindow)),
      limit_(limit),
      budget_(shape.candidates * kBytesPerCandidate),
      current_(shape.width / 2, shape.depth),
      previous_(shape.width / 2, shape.depth) {}

std::optional<std::uint64_t> WindowCounter::add(std::string_view key, Timestamp time,
                                                std::uint64_t weight) {
  const std::int64_t tick = time.time_since_epoch() / tick_length_;
  add_to_sketch(hash_key(key), tick, weight);
  if (bytes_ > budget_) forget_lighter_half(tick);
  auto found = histories_.find(key);
  if (found == histories_.end()) {
    found = histories_.emplace(key, History{{}, limit_, {}}).first;
    bytes_ += kBytesPerHistory + key.size();
  }
  History& history = found->second;
  record(history.cells, tick, weight);
  if (weight <= history.headroom) {
    history.headroom -= weight;
    return std::nullopt;
  }
  history.headroom = 0;
  if (history.reported_tick == tick) return std::nullopt;
  const std::uint64_t heaviest = heaviest_window(history, tick);
  if (heaviest <= limit_) return std::nullopt;
  history.reported_tick = tick;
  return heaviest;
}

void WindowCounter::add_to_sketch(std::uint64_t hash, std::int64_t tick, std::uint64_t weight) {
  if (++generation_size_ > kSmallestGeneration &&
      (tick >= generation_start_ + kTicksPerWindow || tick < generation_start_ - kept_ticks_)) {
    std::swap(current_, previous_);
    current_.clear();
    generation_start_ = tick;
    generation_size_ = 0;
  }
  current_.add(hash, weight);
}

// History is trimmed by the time of this line, not of the latest: one line from the far future
// then costs a key its past, but does not blind us to it for good.
void WindowCounter::record(std::vector<Cell>& cells, std::int64_t tick, std::uint64_t weight) {
  const auto before = [](const Cell& cell, std::int64_t value) { return cell.tick < value; };
  const auto at = !cells.empty() && cells.back().tick == tick
                      ? cells.end() - 1
                      : std::lower_bound(cells.begin(), cells.end(), tick, before);
  if (at != cells.end() && at->tick == tick) {
    at->weight = saturating_add(at->weight, weight);
    return;
  }
  bytes_ -= cells.capacity() * sizeof(Cell);
  cells.insert(at, {tick, weight});
  cells.erase(cells.begin(),
              std::lower_bound(cells.begin(), cells.end(), tick - kept_ticks_, before));
  if (cells.size() > static_cast<std::size_t>(2 * kept_ticks_)) cells.pop_back();
  bytes_ += cells.capacity() * sizeof(Cell);
}

// Of the windows that hold `tick`. Also renews the headroom, from all windows.
std::uint64_t WindowCounter::heaviest_window(History& history, std::int64_t tick) const {
  std::uint64_t around_tick = 0;
  std::uint64_t anywhere = 0;
  std::uint64_t sum = 0;
  auto oldest = history.cells.begin();
  for (const Cell& newest : history.cells) {
    for (; oldest->tick <= newest.tick - kTicksPerWindow; ++oldest) {
      sum -= std::min(sum, oldest->weight);
    }
    sum = saturating_add(sum, newest.weight);
    anywhere = std::max(anywhere, sum);
    if (oldest->tick <= tick && tick <= newest.tick) around_tick = std::max(around_tick, sum);
  }
  history.headroom = limit_ - std::min(limit_, anywhere);
  return around_tick;
}

// Keys are ranked by the sketches, which remember a key across being forgotten here. Ranked by
// their own histories, established keys would crowd out every newcomer.
void WindowCounter::forget_lighter_half(std::int64_t tick) {
  using Entry = decltype(histories_)::iterator;
  std::vector<std::pair<std::uint64_t, Entry>> ranks;
  ranks.reserve(histories_.size());
  const auto expired = [&](Entry entry) {
    return entry->second.cells.back().tick < tick - kept_ticks_;
  };
  for (auto entry = histories_.begin(); entry != histories_.end(); ++entry) {
    const std::uint64_t hash = hash_key(entry->first);
    const std::uint64_t recent = saturating_add(current_.estimate(hash), previous_.estimate(hash));
    ranks.emplace_back(expired(entry) ? 0 : recent, entry);
  }
  const auto middle = ranks.begin() + static_cast<std::ptrdiff_t>(ranks.size() / 2);
  std::nth_element(ranks.begin(), middle, ranks.end(),
                   [](const auto& a, const auto& b) { return a.first < b.first; });
  for (auto rank = ranks.begin(); rank != middle; ++rank) {
    const auto& [key, history] = *rank->second;
    std::uint64_t lost = 0;
    for (const Cell& cell : history.cells) {
      if (cell.tick > tick - kTicksPerWindow) lost = saturating_add(lost, cell.weight);
    }
    largest_loss_ = std::max(largest_loss_, lost);
    bytes_ -= kBytesPerHistory + key.size() + history.cells.capacity() * sizeof(Cell);
    histories_.erase(rank->second);
  }
}

}  // namespace edgeutils::cmsketch
