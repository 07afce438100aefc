#include "tools/fpscan/engine/tally.h"

#include <bit>

namespace edgeutils::fpscan {

Tally::Tally(std::size_t most_keys)
    : slots_(std::bit_ceil(2 * most_keys + 2)), shift_(64 - std::countr_zero(slots_.size())) {
  entries_.reserve(most_keys);
}

std::vector<Tally::Entry> Tally::heaviest(std::size_t limit) const {
  std::vector<Entry> top(std::min(limit, entries_.size()));
  std::partial_sort_copy(entries_.begin(), entries_.end(), top.begin(), top.end(),
                         [](const Entry& a, const Entry& b) {
                           return a.weight != b.weight ? a.weight > b.weight : a.key < b.key;
                         });
  return top;
}

}  // namespace edgeutils::fpscan
