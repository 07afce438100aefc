// Choosing which buckets to move. Nothing here refuses; edits.h holds the guards.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/bucketctl/table/table.h"

namespace edgeutils::bucketctl {

struct Move {
  std::uint32_t bucket;
  ServerIndex to;
};

// A server's buckets in the order in which it gives them up: least recently changed first, and
// those whose second slot is in use last.
struct Holdings {
  std::vector<std::uint32_t> buckets;
  std::size_t free = 0;  // This many, from the front, can go to any server.
};
std::vector<Holdings> holdings_of(const Table& table, const Clock& clock);

// The fewest moves that leave every server within one bucket of its quota. A bucket whose second
// slot is in use moves only when its server has no other, and then back to that previous server if
// that one needs buckets. `quotas` must add up to the number of buckets.
std::vector<Move> plan_moves(const Table& table, const std::vector<double>& quotas,
                             const Clock& clock);

// Whether the move would cut off a previous server that may still hold connections.
bool overwrites(const Table& table, const Move& move, const Clock& clock);

// The old server takes the second slot, unless it has failed.
void apply_move(Table& table, const Move& move, const Clock& clock);

// Splits `total` in proportion to `shares`, by largest remainder.
std::vector<std::int64_t> apportion(const std::vector<double>& shares, std::int64_t total);

}  // namespace edgeutils::bucketctl
