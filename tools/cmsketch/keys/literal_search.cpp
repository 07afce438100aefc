#include "tools/cmsketch/keys/literal_search.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <vector>

#include "common/base/hot_loop.h"
#include "common/base/text.h"

namespace edgeutils::cmsketch {
namespace {

constexpr std::size_t kLanes = 32;
constexpr std::size_t kBlock = 2 * kLanes;
constexpr unsigned char kCaseBit = 0x20;
using Lanes = unsigned char __attribute__((vector_size(kLanes)));
using Words = std::uint64_t __attribute__((vector_size(kLanes)));

std::array<std::size_t, 2> rarest_places(std::string_view literal, std::string_view sample) {
  std::array<std::size_t, 256> counts{};
  for (const unsigned char c : sample) ++counts[c | kCaseBit];
  std::vector<std::size_t> places(literal.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {},
                           [&](std::size_t at) { return counts[literal[at] | kCaseBit]; });
  return {places[0], places[std::min<std::size_t>(1, places.size() - 1)]};
}

EDGEUTILS_HOT_LOOP std::size_t find_literal(std::string_view text, std::string_view literal,
                                            std::size_t first, std::size_t second) {
  const auto first_byte = static_cast<unsigned char>(literal[first] | kCaseBit);
  const auto second_byte = static_cast<unsigned char>(literal[second] | kCaseBit);
  const std::size_t starts = text.size() + 1 - std::min(text.size() + 1, literal.size());
  for (std::size_t at = 0; at < starts; at += kBlock) {
    Lanes hits{};
#pragma GCC unroll 2
    for (std::size_t part = at; part < at + kBlock; part += kLanes) {
      Lanes firsts;
      Lanes seconds;
      std::memcpy(&firsts, text.data() + part + first, kLanes);
      std::memcpy(&seconds, text.data() + part + second, kLanes);
      hits |= ((firsts | kCaseBit) == first_byte) & ((seconds | kCaseBit) == second_byte);
    }
    const auto words = reinterpret_cast<Words>(hits);
    if ((words[0] | words[1] | words[2] | words[3]) == 0) [[likely]]
      continue;
    for (std::size_t start = at; start < std::min(at + kBlock, starts); ++start) {
      if ((text[start + first] | kCaseBit) == first_byte &&
          equal_ignoring_case(text.substr(start, literal.size()), literal)) {
        return start;
      }
    }
  }
  return text.size();
}

}  // namespace

const char* LiteralSearch::find(std::string_view text) {
  if (!rarest_) rarest_ = rarest_places(literal_, text);
  return text.data() + find_literal(text, literal_, (*rarest_)[0], (*rarest_)[1]);
}

}  // namespace edgeutils::cmsketch
