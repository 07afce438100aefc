#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tools/qsreplay/cache/value_ref.h"

namespace edgeutils::qsreplay {

inline constexpr std::uint64_t kSmallestCache = 4096;
inline constexpr std::uint64_t kLargestCache = std::uint64_t{1} << 40U;

// Where a value that was read came from.
enum class ValueSource : std::uint8_t { cache, peer, full_replica };
inline constexpr std::array kValueSourceNames{"cache", "peer", "full_replica"};

// The values that a caching replica has in use, in a mapped file of fixed size: a hash table, and a
// ring of values from which the least used are dropped (the CLOCK algorithm, with counters).
// Nothing is locked or synced. Each value is checked against its digest when it is read, so a torn
// or stale one is only a miss.
class ValueCache {
 public:
  // None if no follower has made the file yet.
  [[nodiscard]] static std::optional<ValueCache> open(const std::string& directory);
  // Keeps the file that is there if it has this size.
  [[nodiscard]] static ValueCache create(const std::string& directory, std::uint64_t size);

  // Any process and thread may call these.
  [[nodiscard]] bool find(const ValueRef& ref, std::string& value);
  void count_read(ValueSource source);
  [[nodiscard]] std::uint64_t reads_from(ValueSource source) const;

  // Only one thread of one process may call these at a time.
  void insert(std::string_view key, std::string_view value);
  void refresh(std::string_view key, std::string_view value);  // Only if the key is here.

 private:
  struct Header;
  struct Unmapper {
    std::size_t size;
    void operator()(char* start) const noexcept;
  };
  ValueCache(char* start, std::size_t size);

  [[nodiscard]] std::span<std::uint64_t> bucket_of(std::uint64_t hash) const;
  [[nodiscard]] std::uint64_t* slot_of(std::uint64_t hash) const;
  void copy_out(std::uint64_t offset, std::span<char> bytes) const;
  void copy_in(std::string_view bytes);
  std::uint64_t append(std::uint64_t hash, std::string_view value, std::uint64_t uses);
  void drop_oldest();

  std::unique_ptr<char, Unmapper> map_;
  Header* header_;
  std::span<std::uint64_t> slots_;
  std::span<char> ring_;
};

}  // namespace edgeutils::qsreplay
