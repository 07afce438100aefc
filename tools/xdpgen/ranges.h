// Arithmetic on ranges and prefixes that the compiler, the guards and the back ends share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "common/rules/condition.h"

namespace edgeutils::xdpgen {

// What two lists of sorted, disjoint ranges have in common.
template <typename Range>
std::vector<Range> overlap(const std::vector<Range>& a, const std::vector<Range>& b) {
  std::vector<Range> both;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const Range range{std::max(a[i].first, b[j].first), std::min(a[i].last, b[j].last)};
    if (range.first <= range.last) both.push_back(range);
    ++(a[i].last < b[j].last ? i : j);
  }
  return both;
}

// The bits of an address's 32-bit word that a prefix covers. Word 0 is the most significant.
constexpr std::uint32_t word_mask(int prefix_length, int word) {
  return static_cast<std::uint32_t>(0xffffffff00000000U >>
                                    std::clamp(prefix_length - 32 * word, 0, 32));
}

}  // namespace edgeutils::xdpgen
