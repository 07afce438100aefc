// A keyed store with a size and a lifetime: a cache of objects, or of warm instances.
#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "common/base/units.h"

namespace edgeutils::bucketctl {

inline constexpr std::uint64_t kUnbounded = UINT64_MAX;
// Longer than any log, and short enough to add to any of its times.
inline constexpr Duration kForever = Duration::max() / 2;

// Keys are hashes, and times never go back. It evicts the least recently used entry.
class Store {
 public:
  // An entry is also lost once it has not been asked for in `inactive`.
  Store(std::uint64_t capacity, Duration inactive) : capacity_(capacity), inactive_(inactive) {}

  // When the entry expires, if it is there and has not.
  std::optional<Duration> find(std::uint64_t key, Duration now);
  // Brings the key's entry into the processor's cache. Calls in a row wait for memory side by side.
  void prefetch(std::uint64_t key) const {
    if (const auto found = places_.find(key); found != places_.end()) {
      __builtin_prefetch(&entries_[found->second]);
      asm volatile("");  // Or g++ deletes the whole lookup, as one without effect.
    }
  }
  // For a key that find() has just missed. An entry that is larger than the store is not kept.
  void put(std::uint64_t key, std::uint64_t size, Duration expires, Duration now);

  [[nodiscard]] std::uint64_t capacity() const { return capacity_; }
  [[nodiscard]] std::uint64_t room() const { return capacity_ - used_; }
  void grow_to(std::uint64_t capacity) { capacity_ = capacity; }

 private:
  struct Entry {
    std::uint64_t key = 0;
    std::uint64_t size = 0;
    Duration expires{};
    Duration last_used{};
    std::uint32_t older = 0;
    std::uint32_t newer = 0;
  };

  void unlink(std::uint32_t place);
  void link_as_newest(std::uint32_t place);
  void erase(std::uint32_t place);

  std::uint64_t capacity_;
  Duration inactive_;
  std::uint64_t used_ = 0;
  tsl::robin_map<std::uint64_t, std::uint32_t> places_;
  std::vector<Entry> entries_{1};  // A ring in the order of use. The first only marks its ends.
  std::vector<std::uint32_t> free_places_;
};

}  // namespace edgeutils::bucketctl
