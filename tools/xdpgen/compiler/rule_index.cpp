#include "tools/xdpgen/compiler/rule_index.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "tools/xdpgen/compiler/frame.h"
#include "tools/xdpgen/ranges.h"

namespace edgeutils::xdpgen {
namespace {

constexpr std::size_t kMostKeys = 8;  // Each has a register for its row.
constexpr std::size_t kKeyValues = 65536;
constexpr std::size_t kMostRows = 8192;

using Row = std::vector<std::uint64_t>;

// For each rule, the chance that a packet's value of the key suits it. The other rules stand in for
// the traffic: a thousand rules for one server all name its address, and so does every packet.
std::vector<double> chances_of(std::span<const Needs> rules, const IndexKey& key) {
  std::vector<std::uint16_t> named;
  for (const Needs& rule : rules) {
    const auto found = rule.find(key);
    if (found != rule.end() && !found->second.empty()) named.push_back(found->second.front().first);
  }
  std::sort(named.begin(), named.end());
  std::vector<double> chances;
  for (const Needs& rule : rules) {
    const auto found = rule.find(key);
    double& chance = chances.emplace_back(found == rule.end() ? 1 : 0);
    if (found == rule.end()) continue;
    for (const KeyRange& range : found->second) {
      const auto alike = std::upper_bound(named.begin(), named.end(), range.last) -
                         std::lower_bound(named.begin(), named.end(), range.first);
      const auto others = static_cast<double>(std::max<std::ptrdiff_t>(alike - 1, 0));
      chance += std::max((range.last - range.first + 1.0) / kKeyValues,
                         others / static_cast<double>(named.size()));
    }
  }
  return chances;
}

// Takes the key that spares the most candidates, for as long as one spares more than it costs.
std::vector<IndexKey> choose_keys(std::span<const Needs> rules) {
  constexpr double kCostInCandidates = 0.05;
  std::map<IndexKey, std::vector<double>> offers;
  for (const Needs& rule : rules) {
    for (const auto& [key, ranges] : rule) {
      if (!offers.contains(key)) offers[key] = chances_of(rules, key);
    }
  }
  std::vector<double> left(rules.size(), 1);
  const auto candidates_with = [&](const auto& offer) {
    return std::inner_product(left.begin(), left.end(), offer.second.begin(), 0.0);
  };
  std::vector<IndexKey> keys;
  while (keys.size() < kMostKeys && !offers.empty()) {
    const auto best = std::min_element(offers.begin(), offers.end(), [&](auto& a, auto& b) {
      return candidates_with(a) < candidates_with(b);
    });
    if (std::reduce(left.begin(), left.end()) - candidates_with(*best) < kCostInCandidates) break;
    for (std::size_t i = 0; i < left.size(); ++i) left[i] *= best->second[i];
    keys.push_back(best->first);
    offers.erase(best);
    if (std::ranges::count_if(keys, &IndexKey::is_fetched) == kMostFetchedKeys) {
      std::erase_if(offers, [](const auto& offer) { return offer.first.is_fetched(); });
    }
  }
  return keys;
}

struct KeyTable {
  std::vector<std::uint16_t> row_of_value;
  std::vector<std::uint64_t> rows;  // A power of two of them, so that a mask bounds the number.
  std::vector<bool> decides;        // By word: whether any of its rules cares about this key.
};

KeyTable build_key_table(std::span<const Needs> rules, const IndexKey& key, std::size_t words) {
  KeyTable table{std::vector<std::uint16_t>(kKeyValues), {}, std::vector<bool>(words)};
  Row row(words);
  std::vector<std::pair<std::size_t, std::size_t>> flips{{kKeyValues, 0}};  // Value and rule.
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    const auto found = rules[rule].find(key);
    if (found == rules[rule].end()) {
      row[rule / 64] |= std::uint64_t{1} << rule % 64;
      continue;
    }
    table.decides[rule / 64] = true;
    for (const KeyRange& range : found->second) {
      flips.emplace_back(range.first, rule);
      flips.emplace_back(range.last + 1U, rule);
    }
  }
  std::sort(flips.begin(), flips.end());

  table.rows.assign(words, UINT64_MAX);  // Row 0 excludes nothing, and serves when rows run out.
  std::map<Row, std::uint16_t> numbers;
  std::size_t start = 0;
  for (const auto& [value, rule] : flips) {
    if (value > start) {
      if (numbers.size() + 1 < kMostRows && numbers.try_emplace(row, numbers.size() + 1).second) {
        table.rows.insert(table.rows.end(), row.begin(), row.end());
      }
      const auto found = numbers.find(row);
      std::fill_n(&table.row_of_value[start], value - start,
                  found == numbers.end() ? 0 : found->second);
      start = value;
    }
    row[rule / 64] ^= std::uint64_t{1} << rule % 64;
  }
  table.rows.resize(std::bit_ceil(numbers.size() + 1) * words);
  return table;
}

// For each rule, its bit in the summary. A rule that ignores a key would blunt it for its whole
// group, so rules of different shapes share a bit only when the bits run out.
std::vector<int> group_rules(std::span<const Needs> rules, const std::vector<IndexKey>& keys) {
  std::map<unsigned, std::vector<std::size_t>> shapes;
  for (std::size_t rule = 0; rule < rules.size(); ++rule) {
    unsigned shape = 0;
    for (const IndexKey& key : keys) {
      const auto found = rules[rule].find(key);
      const bool cares =
          found != rules[rule].end() && found->second != std::vector<KeyRange>{{0, UINT16_MAX}};
      shape = shape * 2 + (cares ? 1 : 0);
    }
    shapes[shape].push_back(rule);
  }
  const std::size_t size = rules.size() / (64 - std::min<std::size_t>(shapes.size(), 63)) + 1;
  std::vector<int> groups(rules.size());
  int group = -1;
  for (const auto& [shape, members] : shapes) {
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (i % size == 0) ++group;
      groups[members[i]] = group % 64;
    }
  }
  return groups;
}

std::vector<std::uint64_t> summarise(const KeyTable& table, const std::vector<int>& groups) {
  const std::size_t words = table.decides.size();
  std::vector<std::uint64_t> summaries(table.rows.size() / words);
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    for (std::uint64_t bits = table.rows[i]; bits != 0; bits &= bits - 1) {
      const std::size_t rule = i % words * 64 + static_cast<std::size_t>(std::countr_zero(bits));
      if (rule < groups.size()) summaries[i / words] |= std::uint64_t{1} << groups[rule];
    }
  }
  return summaries;
}

template <typename Number>
void set_table_address(Assembler& code, Register target, const std::vector<Number>& table) {
  code.set_constants_address(target, code.add_constants(std::as_bytes(std::span(table))));
}

// Leaves eight times the row's number in `row`, and its summary in r8.
void write_row_lookup(Assembler& code, int place, const KeyTable& table,
                      const std::vector<std::uint64_t>& summaries, Register row) {
  code.load(row, {Register::stack, place, 2});
  if (summaries.size() <= 256) {
    set_table_address(
        code, r8, std::vector<std::uint8_t>(table.row_of_value.begin(), table.row_of_value.end()));
  } else {
    set_table_address(code, r8, table.row_of_value);
    code.add(row, row);
  }
  code.add(r8, row);
  code.load(row, {r8, 0, summaries.size() <= 256 ? 1 : 2});
  code.alu(BPF_AND, row, std::ssize(summaries) - 1);
  code.alu(BPF_LSH, row, 3);
  set_table_address(code, r8, summaries);
  code.add(r8, row);
  code.load(r8, {r8, 0, 8});
}

// Stores one word of the candidates. The register with each table's number points at its row.
void write_word(Assembler& code, const std::vector<KeyTable>& tables, std::size_t word) {
  bool started = false;
  for (std::size_t key = 0; key < tables.size(); ++key) {
    if (!tables[key].decides[word]) continue;
    code.load(started ? r8 : r9, {static_cast<Register>(key), static_cast<int>(word) * 8, 8});
    if (started) code.alu(BPF_AND, r9, r8);
    started = true;
  }
  // Read from memory, since the verifier would follow a constant into each test of a bit.
  if (!started) {
    set_table_address(code, r9, Row{UINT64_MAX});
    code.load(r9, {r9, 0, 8});
  }
  code.store(memory_of(Slot::candidates, static_cast<int>(word)), r9);
}

}  // namespace

std::vector<KeyRange> sorted_and_joined(std::vector<KeyRange> ranges) {
  std::sort(ranges.begin(), ranges.end());
  std::vector<KeyRange> joined;
  for (const KeyRange& range : ranges) {
    if (joined.empty() || range.first > joined.back().last + 1) joined.push_back(range);
    joined.back().last = std::max(joined.back().last, range.last);
  }
  return joined;
}

Needs need_both(Needs a, const Needs& b) {
  for (const auto& [key, ranges] : b) {
    const auto [place, is_new] = a.try_emplace(key, ranges);
    if (!is_new) place->second = overlap(place->second, ranges);
  }
  return a;
}

Needs need_either(const Needs& a, const Needs& b) {
  Needs common;
  for (const auto& [key, ranges] : a) {
    const auto other = b.find(key);
    if (other == b.end()) continue;
    std::vector<KeyRange> all = ranges;
    all.insert(all.end(), other->second.begin(), other->second.end());
    all = sorted_and_joined(std::move(all));
    if (all.size() <= kMostRangesIndexed) common.emplace(key, std::move(all));
  }
  return common;
}

void write_index_lookup(Assembler& code, std::span<const Needs> rules, Label none) {
  const std::size_t words = (rules.size() + 63) / 64;
  const std::vector<IndexKey> keys = choose_keys(rules);
  const std::vector<int> groups = group_rules(rules, keys);
  std::vector<int> places;
  places.reserve(keys.size());
  std::size_t fetched = 0;
  for (const IndexKey& key : keys) {
    places.push_back(key.is_fetched() ? write_key_fetch(code, key, fetched++) : key.offset);
  }
  std::vector<KeyTable> tables;
  for (const IndexKey& key : keys) {
    const int place = places[tables.size()];
    const auto row = static_cast<Register>(tables.size());
    const KeyTable& table = tables.emplace_back(build_key_table(rules, key, words));
    write_row_lookup(code, place, table, summarise(table, groups), row);
    code.alu(row == r0 ? BPF_MOV : BPF_AND, r9, r8);
  }
  if (!keys.empty()) code.jump_if(r9, BPF_JEQ, 0, none);
  for (std::size_t key = 0; key < tables.size(); ++key) {
    const auto row = static_cast<Register>(key);
    code.alu(BPF_MUL, row, static_cast<std::int64_t>(words));
    set_table_address(code, r8, tables[key].rows);
    code.add(row, r8);
  }
  for (std::size_t word = 0; word < words; ++word) write_word(code, tables, word);
}

}  // namespace edgeutils::xdpgen
