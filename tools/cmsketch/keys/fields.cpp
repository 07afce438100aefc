#include "tools/cmsketch/keys/fields.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "common/base/byte_mask.h"

namespace edgeutils::cmsketch {
namespace {

// Calls `take(field)` for the fields between runs of blanks and tabs, until it gives false. Reads
// up to 32 bytes past the line.
template <typename Take>
void for_each_word(std::string_view line, Take take) {
  constexpr std::size_t kStep = 32;
  constexpr std::uint64_t kAll = 0xffffffffU;
  std::uint64_t blank_before = 1;
  const char* start = nullptr;
  for (std::size_t at = 0; at <= line.size(); at += kStep) {
    const char* const block = line.data() + at;
    const std::size_t left = line.size() - at;
    const std::uint64_t blanks =
        byte_mask<kStep, ' ', '\t'>(block) | (left < kStep ? (kAll << left) & kAll : 0);
    for (std::uint64_t edges = (blanks ^ (blanks << 1U | blank_before)) & kAll; edges != 0;
         edges &= edges - 1) {
      const char* const edge = block + std::countr_zero(edges);
      if (start != nullptr && !take(std::string_view(start, edge))) return;
      start = start == nullptr ? edge : nullptr;
    }
    blank_before = blanks >> (kStep - 1);
  }
}

[[gnu::noinline]] std::string_view nth_word(std::string_view line, std::size_t number) {
  std::string_view found;
  for_each_word(line, [&](std::string_view word) {
    if (--number == 0) found = word;
    return number != 0;
  });
  return found;
}

std::size_t find_delimiter(std::string_view text, std::string_view delimiter) {
  return delimiter.size() == 1 ? text.find(delimiter[0]) : text.find(delimiter);
}

}  // namespace

void nth_words(std::span<const std::string_view> lines, std::size_t number,
               std::string_view* words) {
  if (number != 1) {
    for (const std::string_view line : lines) *words++ = nth_word(line, number);
    return;
  }
  for (const std::string_view line : lines) {
    const auto end = std::min<std::size_t>(
        line.size(), std::countr_zero(byte_mask<16, ' ', '\t'>(line.data()) | 1U << 16U));
    if (end % 16 != 0) [[likely]] {  // As for any IPv4 address.
      *words++ = {line.data(), end};
    } else {
      *words++ = nth_word(line, 1);
    }
  }
}

void split_at_blanks(std::string_view line, std::size_t limit, Fields& fields) {
  fields.clear();
  for_each_word(line, [&](std::string_view word) {
    fields.push_back(word);
    return fields.size() < limit;
  });
}

void split_at(std::string_view line, std::string_view delimiter, std::size_t limit,
              Fields& fields) {
  fields.clear();
  while (fields.size() < limit) {
    const std::size_t end = find_delimiter(line, delimiter);
    fields.push_back(line.substr(0, end));
    if (end == std::string_view::npos) return;
    line.remove_prefix(end + delimiter.size());
  }
}

}  // namespace edgeutils::cmsketch
