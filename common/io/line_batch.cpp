#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "common/base/byte_mask.h"
#include "common/base/hot_loop.h"
#include "common/io/line_reader.h"

namespace edgeutils {
namespace {

constexpr std::size_t kScanBlock = LineReader::kPadding;
constexpr std::size_t kLongestLineBatch = 256;

using NewlineOffsets = std::array<std::uint32_t, kLongestLineBatch + 2 * kScanBlock>;

// Finds the first `wanted` newlines, or all if there are fewer, and gives their number. A loop
// that ended with each block's last newline would be mispredicted every other time, so this one
// writes several offsets whether they exist or not (Langdale and Lemire, 2019).
[[gnu::always_inline]] inline std::size_t find_newlines(std::string_view text, std::size_t wanted,
                                                        NewlineOffsets& offsets) {
  std::size_t count = 0;
  for (std::uint32_t block = 0; block < text.size() && count < wanted; block += kScanBlock) {
    std::uint64_t mask = byte_mask<kScanBlock, '\n'>(text.data() + block);
    std::uint32_t* next = &offsets[count];
    count += std::popcount(mask);
    const auto take = [&] {
      *next++ = block + std::countr_zero(mask);
      mask &= mask - 1;
    };
    while (mask != 0) {  // Addresses, the usual short lines, come four or five to a block.
      take(), take(), take(), take(), take();
    }
  }
  while (count > 0 && offsets[count - 1] >= text.size()) --count;  // Those in the padding.
  return std::min(count, wanted);
}

}  // namespace

EDGEUTILS_HOT_LOOP std::size_t LineReader::next_batch(std::span<std::string_view> lines) {
  const std::optional<std::string_view> first = next();
  if (!first) return 0;
  lines[0] = *first;
  if (end_ - start_ > line_limit_) return 1;  // Only next() checks the limit.

  const char* const text = buffer_.data() + start_;
  const std::size_t size = std::min<std::size_t>(end_ - start_, INT32_MAX);
  NewlineOffsets ends;
  const std::size_t count =
      find_newlines({text, size}, std::min(lines.size() - 1, kLongestLineBatch), ends);
  std::size_t start = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    lines[i + 1] = {text + start, ends[i] - start};
    start = std::size_t{ends[i]} + 1;
  }
  if (std::memchr(text, '\r', start) != nullptr) {
    for (std::string_view& line : lines.subspan(1, count)) {
      if (line.ends_with('\r')) line.remove_suffix(1);
    }
  }
  start_ = scanned_ = start_ + start;
  line_number_ += count;
  return count + 1;
}

}  // namespace edgeutils
