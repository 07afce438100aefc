// One step of moving buckets from busy servers to idle ones of the same site.
#pragma once

#include <cstddef>

#include "common/base/guards.h"
#include "tools/bucketctl/balance/fleet.h"

namespace edgeutils::bucketctl {

inline constexpr std::size_t kRememberedSteps = 16;
// A step closes half of the gap, so that late or noisy readings do not cause an overshoot.
inline constexpr double kGain = 0.5;

struct BalanceSettings {
  double dead_band = 0.03;    // Of the mean load.
  std::int64_t max_move = 0;  // Buckets.
  double max_shedding = 0.5;  // Of the servers that have a reading.
};

struct BalanceResult {
  std::int64_t moved = 0;
  bool held_back = false;  // A busy server had too few buckets whose second slot is free.
};

// Appends the step, and forgets the oldest of too many.
void remember(std::vector<Step>& steps, Step step);

// Never overwrites a second slot in use, and leaves servers without a reading as they are. Throws
// a Refusal on the symptoms of symptoms.h; lifting their guard also forgets the remembered steps.
BalanceResult balance(Table& table, const Loads& loads, const BalanceSettings& settings,
                      const Clock& clock, const Guards& guards);

}  // namespace edgeutils::bucketctl
