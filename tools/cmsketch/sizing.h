#pragma once

#include <cstdint>
#include <optional>

#include "common/sketch/heavy_hitters.h"

namespace edgeutils::cmsketch {

inline constexpr std::size_t kMaxWidth = std::size_t{1} << 26U;
inline constexpr std::size_t kMaxCandidates = HeavyHitters::kMaxCandidates;
inline constexpr std::uint64_t kBytesPerCandidate = 284;  // Of which 192 for the key.
inline constexpr std::size_t kMaxRows = 100'000;

struct SizeOptions {
  std::optional<double> error;
  std::optional<double> confidence;
  std::optional<std::uint64_t> memory;
};

// A shape that meets the options and, unless --memory forbids it, has room for `rows` top keys.
SketchShape choose_shape(const SizeOptions& options, std::size_t rows = 0);

// With probability confidence_of, an estimate is at most error_of times the total too high.
double error_of(const SketchShape& shape);
double confidence_of(const SketchShape& shape);
// At most, unless the heaviest keys are very long.
std::uint64_t memory_of(const SketchShape& shape);

}  // namespace edgeutils::cmsketch
