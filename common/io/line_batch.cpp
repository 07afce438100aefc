#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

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
    take();              // A block of an access log has one line end or none.
    while (mask != 0) {  // Addresses, the usual short lines, come four or five to a block.
      take(), take(), take(), take();
    }
  }
  while (count > 0 && offsets[count - 1] >= text.size()) --count;  // Those in the padding.
  return std::min(count, wanted);
}

}  // namespace

EDGEUTILS_HOT_LOOP std::size_t take_lines(std::string_view& text,
                                          std::span<std::string_view> lines) {
  const char* const data = text.data();
  NewlineOffsets ends;
  const std::size_t count =
      find_newlines(text.substr(0, INT32_MAX), std::min(lines.size(), kLongestLineBatch), ends);
  std::size_t start = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    lines[i] = {data + start, ends[i] - start};
    start = std::size_t{ends[i]} + 1;
  }
  // For short lines one search of them all is the quicker way to learn that none ends with CR.
  if (start > count * kScanBlock || std::memchr(data, '\r', start) != nullptr) {
    for (std::string_view& line : lines.first(count)) {
      if (line.ends_with('\r')) line.remove_suffix(1);
    }
  }
  text.remove_prefix(start);
  return count;
}

std::size_t LineReader::next_batch(std::span<std::string_view> lines) {
  const std::optional<std::string_view> first = next();
  if (!first) return 0;
  lines[0] = *first;
  if (end_ - start_ > line_limit_) return 1;  // Only next() checks the limit.
  std::string_view rest(buffer_.data() + start_, end_ - start_);
  const std::size_t count = take_lines(rest, lines.subspan(1));
  start_ = scanned_ = end_ - rest.size();
  line_number_ += count;
  return count + 1;
}

std::string_view LineReader::take_block(std::string& storage, std::size_t usual_size) {
  // The input goes straight into the caller's storage, which is in its own core's cache.
  const auto move_unread_to = [&](std::string& other) {
    const std::size_t size = end_ - start_;
    other.resize(std::max(usual_size, size) + kPadding);
    std::memcpy(other.data(), &buffer_[start_], size);
    buffer_.swap(other);
    start_ = scanned_ = 0;
    end_ = size;
  };
  move_unread_to(storage);
  while (!find_line_end() && !ended_) fill();
  if (ended_ && end_ > 0 && buffer_[end_ - 1] != '\n') {
    buffer_.resize(std::max(buffer_.size(), end_ + 1 + kPadding));
    buffer_[end_++] = '\n';
  }
  const std::size_t size = start_ = std::string_view(buffer_).substr(0, end_).rfind('\n') + 1;
  move_unread_to(storage);
  return std::string_view(storage).substr(0, size);
}

}  // namespace edgeutils
