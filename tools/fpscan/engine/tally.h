#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace edgeutils::fpscan {

// Counts by 64-bit key, in one flat table: several times faster than std::unordered_map.
class Tally {
 public:
  struct Entry {
    std::uint64_t key = 0;
    double weight = 0;
    std::uint32_t count = 0;
    std::uint32_t last = 0;  // Whatever the latest add() passed, such as a sample's index.
  };

  explicit Tally(std::size_t most_keys);  // No more distinct keys than this may be added.

  // The key's number: its place in entries().
  [[gnu::flatten]] std::size_t add(std::uint64_t key, double weight = 1, std::size_t last = 0) {
    std::uint32_t& slot = slots_[find(key)];
    if (slot == 0) {
      entries_.push_back({.key = key});
      slot = entries_.size();
    }
    Entry& entry = entries_[slot - 1];
    ++entry.count;
    entry.weight += weight;
    entry.last = last;
    return slot - 1;
  }

  // Adds the key, and tells whether it was new.
  bool add_is_first(std::uint64_t key) { return entries_[add(key)].count == 1; }

  [[nodiscard]] std::size_t count(std::uint64_t key) const {
    const std::uint32_t slot = slots_[find(key)];
    return slot == 0 ? 0 : entries_[slot - 1].count;
  }
  // The key must have been added.
  [[nodiscard]] const Entry& at(std::uint64_t key) const { return entries_[slots_[find(key)] - 1]; }
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }  // Oldest first.
  [[nodiscard]] std::vector<Entry> heaviest(std::size_t limit) const;

 private:
  [[nodiscard]] std::size_t find(std::uint64_t key) const {
    std::size_t at = (key ^ key >> 32) * 0x9e3779b97f4a7c15 >> shift_;
    while (slots_[at] != 0 && entries_[slots_[at] - 1].key != key) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  std::vector<std::uint32_t> slots_;
  int shift_;
  std::vector<Entry> entries_;
};

}  // namespace edgeutils::fpscan
