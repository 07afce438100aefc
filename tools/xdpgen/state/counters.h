// Packet and byte counts, per CPU. One table serves an interface through all its reloads.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "common/xdp/map.h"
#include "tools/xdpgen/state/state.h"

namespace edgeutils::xdpgen {

inline constexpr std::uint32_t kSlotsPerPage = 1U << COUNTER_PAGE_BITS;

xdp::Map make_counter_table();

// The counts at about one moment: each page is read once, when first needed.
class CounterReading {
 public:
  explicit CounterReading(const xdp::Map& table) : table_(&table) {}

  Tally of_slot(std::uint32_t slot);
  Tally of(const Counter& counter);
  DropTotals of(const LoadedRule& rule);
  // Of its rules, expired ones too, and of those that it has retired.
  DropTotals of(const State& state);

 private:
  const xdp::Map* table_;
  std::map<std::uint32_t, std::vector<std::uint64_t>> pages_;
};

}  // namespace edgeutils::xdpgen
