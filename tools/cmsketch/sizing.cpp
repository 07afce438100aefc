#include "tools/cmsketch/sizing.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "common/base/units.h"

namespace edgeutils::cmsketch {
namespace {

constexpr std::size_t kMinWidth = 64;
constexpr std::size_t kCandidatesPerRow = 8;

std::size_t depth_for(double confidence) {
  const double depth = std::ceil(-std::log1p(-confidence));
  if (!(confidence > 0 && depth <= CountMin::kMaxDepth)) {
    throw Error("--confidence", "the confidence is out of range",
                "give more than 0% and at most 99.99998%");
  }
  return static_cast<std::size_t>(depth);
}

std::size_t width_for(double error) {
  if (error >= 1 || std::numbers::e > error * kMaxWidth) {
    throw Error("--error", "the error is out of range",
                "give a share of the total from 0.000005% to below 100%, such as 0.01%");
  }
  return std::max(kMinWidth,
                  std::bit_ceil(static_cast<std::size_t>(std::ceil(std::numbers::e / error))));
}

SketchShape shape_of_width(std::size_t width, std::size_t depth) {
  return {width, depth, std::min(width / 2, kMaxCandidates)};
}

SketchShape largest_within(std::uint64_t memory, std::size_t depth) {
  for (std::size_t width = kMaxWidth; width >= kMinWidth; width /= 2) {
    if (memory_of(shape_of_width(width, depth)) <= memory) return shape_of_width(width, depth);
  }
  throw Error("--memory", format_size(memory) + " is too little for a sketch",
              "give at least 20K, with a unit");
}

}  // namespace

SketchShape choose_shape(const SizeOptions& options, std::size_t rows) {
  const SketchShape usual;
  const std::size_t depth = options.confidence ? depth_for(*options.confidence) : usual.depth;
  if (options.memory && options.error) {
    throw Error("--memory", "--error already sets the size", "give one of the two");
  }
  if (options.memory) return largest_within(*options.memory, depth);
  SketchShape shape =
      shape_of_width(options.error ? width_for(*options.error) : usual.width, depth);
  shape.candidates = std::max({shape.candidates, usual.candidates, rows * kCandidatesPerRow});
  return shape;
}

double error_of(const SketchShape& shape) {
  return std::numbers::e / static_cast<double>(shape.width);
}

double confidence_of(const SketchShape& shape) {
  return -std::expm1(-static_cast<double>(shape.depth));
}

std::uint64_t memory_of(const SketchShape& shape) {
  return shape.width * shape.depth * sizeof(std::uint64_t) + shape.candidates * kBytesPerCandidate;
}

}  // namespace edgeutils::cmsketch
