#include "tools/fpscan/engine/miner.h"

#include <cmath>
#include <numeric>
#include <optional>

#include "tools/fpscan/engine/tally.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kMostSeeds = 6;

using Column = std::vector<Value>;
using Members = std::vector<std::uint32_t>;  // Places in a column, in order.

// The commonest value, if it has more than half of the members (Boyer and Moore, 1991).
std::pair<Value, std::size_t> majority_of(const Column& column, const Members& members) {
  Value leader = kAbsent;
  std::size_t lead = 0;
  for (const std::uint32_t member : members) {
    if (lead == 0) leader = column[member];
    lead += column[member] == leader ? 1 : -1;
  }
  return {leader, std::ranges::count_if(members, [&](auto at) { return column[at] == leader; })};
}

std::vector<Tally::Entry> commonest(const Column& column, const Members& members,
                                    std::size_t limit) {
  Tally tally(members.size());
  for (const std::uint32_t member : members) {
    if (column[member] != kAbsent) tally.add(column[member]);
  }
  return tally.heaviest(limit);
}

// The commonest few values, if they leave out at most `most_left` of the members.
std::optional<Condition> list_of(const Column& column, const Members& members, std::size_t most,
                                 double most_left, const Parameters& parameters) {
  Condition list;
  double left = members.size();
  for (const Tally::Entry& entry : commonest(column, members, most)) {
    if (entry.count == 1 || left <= parameters.least_vector * members.size()) break;
    list.values.push_back(entry.key);
    left -= entry.count;
  }
  std::ranges::sort(list.values);
  return left <= most_left * members.size() ? std::optional(list) : std::nullopt;
}

// The bulk of the values, and those that adjoin it. The ends are widened by the usual gap between
// values, since the sample need not hold the flood's smallest and largest.
std::optional<Condition> range_of(const Column& column, const Members& members,
                                  const Parameters& parameters) {
  Column values;
  for (const std::uint32_t member : members) values.push_back(column[member]);
  std::ranges::sort(values);
  auto low = values.begin() + static_cast<int>(values.size() * parameters.stray_share / 2);
  auto high = values.end() - 1 - (low - values.begin());
  if (*low == kAbsent) return std::nullopt;
  const Value width = *high - *low;
  const auto adjoins = [&](Value a, Value b) {
    return b - a <= 1 + width * parameters.stray_share;
  };
  while (low != values.begin() && low[-1] != kAbsent && adjoins(low[-1], *low)) --low;
  while (high + 1 != values.end() && adjoins(*high, high[1])) ++high;
  const Value last = *high;
  const Value margin =
      width * std::min(2.0 / (std::unique(low, high + 1) - low), parameters.stray_share);
  return Condition{.values = {std::max<Value>(*low - margin, 0), last + margin}, .is_range = true};
}

std::optional<Condition> shared_by(const Members& members, const Column& column, const Field& field,
                                   const Parameters& parameters) {
  const auto [value, count] = majority_of(column, members);
  const double others = 1 - static_cast<double>(count) / members.size();
  if (others > parameters.least_vector && field.most_values > 1) {
    // A short list may miss strays. A long one, or one where a range would do, must be complete.
    const bool is_loose = !field.has_ranges && field.most_values < parameters.crowd;
    const double most_left = is_loose ? parameters.stray_share : parameters.least_vector;
    if (auto list = list_of(column, members, field.most_values, most_left, parameters)) return list;
  }
  if (others <= parameters.stray_share) {
    return value == kAbsent ? std::nullopt : std::optional(Condition{.values = {value}});
  }
  return field.has_ranges ? range_of(column, members, parameters) : std::nullopt;
}

class Miner {
 public:
  Miner(const FrontEnd& front_end, const Rows& rows)
      : front_end_(front_end), rows_(rows), columns_(front_end.fields().size()), all_(rows.size()) {
    std::iota(all_.begin(), all_.end(), 0);
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      if (front_end.fields()[field].most_values == 0) continue;
      Column& column = columns_[field];
      column.reserve(rows.size());
      for (const Observation* row : rows) column.push_back(front_end.value(*row, field));
      if (std::ranges::all_of(column, [](Value value) { return value == kAbsent; })) column = {};
    }
  }

  [[nodiscard]] std::vector<Cluster> clusters() const {
    std::vector<Cluster> clusters = {cluster_of(all_)};
    std::vector<Members> taken = {all_};
    for (const Condition& seed : seeds()) {
      Members members = all_;
      std::erase_if(members, [&](auto at) { return !seed.accepts(columns_[seed.field][at]); });
      const auto repeats = [&](const Members& other) { return is_nearly(members, other); };
      if (std::ranges::any_of(taken, repeats)) continue;
      clusters.push_back(cluster_of(members));
      taken.push_back(std::move(members));
      if (clusters.size() > kMostSeeds) break;
    }
    return clusters;
  }

 private:
  // The two commonest values of each field, by how much it tells of how many rows.
  [[nodiscard]] std::vector<Condition> seeds() const {
    std::vector<std::pair<double, Condition>> ranked;
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      if (columns_[field].empty()) continue;
      for (const Tally::Entry& top : commonest(columns_[field], all_, 2)) {
        if (top.count < front_end_.parameters.crowd) continue;
        const Condition seed{field, {static_cast<Value>(top.key)}};
        const double chance = front_end_.chance(rows_[0]->kind, {}, {seed}, {SIZE_MAX, SIZE_MAX});
        ranked.emplace_back(top.count * (1 - std::log(chance)), seed);
      }
      if (const Condition busiest = busiest_of(field); busiest.values.size() > 1) {
        ranked.emplace_back(rows_.size(), busiest);
      }
    }
    std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.first; });
    std::vector<Condition> seeds;
    seeds.reserve(ranked.size());
    for (auto& each : ranked) seeds.push_back(std::move(each.second));
    return seeds;
  }

  // Of a field that may be listed at length, as addresses may: the values that rival the commonest.
  [[nodiscard]] Condition busiest_of(std::size_t field) const {
    const std::size_t most = front_end_.fields()[field].most_values;
    Condition busiest{field, {}};
    if (most < front_end_.parameters.crowd) return busiest;
    const std::vector<Tally::Entry> top = commonest(columns_[field], all_, most + 1);
    for (const Tally::Entry& entry : top) {
      if (2 * entry.count > top[0].count && entry.count >= front_end_.parameters.crowd)
        busiest.values.push_back(entry.key);
    }
    if (busiest.values.size() > most) busiest.values.clear();
    return busiest;
  }

  [[nodiscard]] bool is_nearly(const Members& a, const Members& b) const {
    Members either;
    std::ranges::set_symmetric_difference(a, b, std::back_inserter(either));
    return either.size() <= front_end_.parameters.stray_share / 2 * b.size();
  }

  // One sender of a crowd gets at most half the say, or its own port and TTL would describe all.
  [[nodiscard]] Members balanced(Members members) const {
    Tally senders(members.size());
    for (const std::uint32_t member : members) senders.add(rows_[member]->sender);
    if (senders.entries().size() < front_end_.parameters.crowd) return members;
    const Tally::Entry top = senders.heaviest(1)[0];
    const std::size_t others = members.size() - top.count;
    std::size_t taken = 0;
    std::erase_if(members,
                  [&](auto at) { return rows_[at]->sender == top.key && ++taken > others; });
    return members;
  }

  // Rows that differ from the bulk in several fields are other traffic, and must not add their
  // values to a list.
  [[nodiscard]] Members without_strays(const Members& members) const {
    std::vector<int> differences(rows_.size());
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      const Column& column = columns_[field];
      if (column.empty() || front_end_.fields()[field].follows) continue;
      const auto [value, count] = majority_of(column, members);
      if (value == kAbsent || count < (1 - front_end_.parameters.stray_share) * members.size())
        continue;
      for (const std::uint32_t member : members)
        differences[member] += column[member] != value ? 1 : 0;
    }
    Members kept = members;
    std::erase_if(kept, [&](auto at) { return differences[at] > 1; });
    return kept.empty() ? members : kept;
  }

  [[nodiscard]] Cluster cluster_of(const Members& all) const {
    Cluster cluster;
    for (const std::uint32_t member : all) cluster.rows.push_back(rows_[member]);
    const Members members = without_strays(balanced(all));
    for (std::size_t field = 0; field < columns_.size(); ++field) {
      if (columns_[field].empty()) continue;
      if (auto shared = shared_by(members, columns_[field], front_end_.fields()[field],
                                  front_end_.parameters)) {
        shared->field = field;
        cluster.description.push_back(std::move(*shared));
      }
    }
    return cluster;
  }

  const FrontEnd& front_end_;
  const Rows& rows_;
  std::vector<Column> columns_;  // By field; empty if no row has it.
  Members all_;
};

}  // namespace

std::vector<Cluster> find_clusters(const FrontEnd& front_end, const Rows& rows) {
  return Miner(front_end, rows).clusters();
}

}  // namespace edgeutils::fpscan
