#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace edgeutils {

// Counts distinct hashes in 4 KiB with a standard error of 1.6%: HyperLogLog (Flajolet and others,
// 2007), with linear counting for small sets. The hashes must be well mixed (hash.h).
class DistinctCounter {
 public:
  static constexpr unsigned kIndexBits = 12;
  static constexpr std::size_t kRegisters = std::size_t{1} << kIndexBits;
  static constexpr unsigned kMaxRank = 64 - kIndexBits + 1;

  void add(std::uint64_t hash) {
    const auto rank = static_cast<std::uint8_t>(
        std::countr_zero(hash | std::uint64_t{1} << (64 - kIndexBits)) + 1);
    std::uint8_t& held = registers_[hash >> (64 - kIndexBits)];
    if (rank > held) held = rank;
  }

  [[nodiscard]] std::uint64_t estimate() const;
  // Adding a hash that shares a bit with this mask would change nothing, now or later.
  [[nodiscard]] std::uint32_t filter() const;
  void merge(const DistinctCounter& other);

  // Each is at most kMaxRank.
  [[nodiscard]] std::span<const std::uint8_t> registers() const { return registers_; }
  [[nodiscard]] std::span<std::uint8_t> registers() { return registers_; }

 private:
  std::array<std::uint8_t, kRegisters> registers_{};
};

}  // namespace edgeutils
