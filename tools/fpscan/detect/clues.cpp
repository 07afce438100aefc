#include "tools/fpscan/detect/clues.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/sketch/hash.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kValuesPerField = 12;
constexpr std::size_t kMaxListedSources = 32;
constexpr double kSourceListPrior = 0.002;
// Enough to find every value that matters, at a fraction of the cost.
constexpr std::size_t kSamplesToTally = 4096;

// The priors are orders of magnitude, not measurements: they rank conditions by how much of a
// typical server's traffic would meet them. The traffic to spare always has the last word.
double protocol_prior(std::optional<std::uint8_t> protocol) {
  if (protocol == packet::kProtocolTcp) return 0.8;
  if (protocol == packet::kProtocolUdp) return 0.4;
  return protocol && is_everyday_protocol(*protocol) ? 0.02 : 0.001;
}

double tcp_flags_prior(std::uint32_t flags) {
  switch (flags) {
    case 0x10:
    case 0x18: return 0.4;
    case 0x02: return 0.1;
    case 0x11: return 0.04;
    default: return 0.01;
  }
}

double value_prior(Field field, std::uint32_t value, bool tcp) {
  switch (field) {
    case Field::fragmented: return value != 0 ? 0.005 : 1;
    case Field::tcp_flags: return tcp_flags_prior(value);
    case Field::icmp_type: return 0.1;
    case Field::source_port:
      return tcp || value == 53 || value == 123 || value == 443 ? 0.1 : 0.003;
    case Field::length: return tcp && (value <= 84 || value >= 1400) ? 0.3 : 0.005;
    case Field::tcp_sequence: return 0.001;
    case Field::ip_id: return value == 0 ? 0.3 : 0.001;
    case Field::tcp_window:
    case Field::ttl: return 0.2;
    case Field::destination_port: return 0.5;
    case Field::icmp_code:
    case Field::tcp_header_length:
    case Field::dont_fragment: return 1;
    default: return 0.01;
  }
}

double condition_prior(const Condition& condition, std::optional<std::uint8_t> protocol) {
  if (condition.is_range && condition.field == Field::length) return 0.15;
  if (condition.is_range) return condition.values[0] > kHighestUsualTtl ? 0.02 : 1;
  double prior = 0;
  for (const std::uint32_t value : condition.values) {
    prior += value_prior(condition.field, value, protocol == packet::kProtocolTcp);
  }
  return std::min(prior, 1.0);
}

// Nothing for a field that is not used for the purpose.
std::optional<double> penalty_for(Field field, Clues::Purpose purpose, const Fingerprint& start) {
  // Flags name a TCP vector; its ports and lengths are often several, and are added as sets.
  if (purpose == Clues::Purpose::identify && start.protocol == packet::kProtocolTcp &&
      (field == Field::source_port || field == Field::length)) {
    return 0.25;
  }
  if (field <= Field::destination_port) return 0.001;
  if (purpose == Clues::Purpose::narrow) return field == Field::length ? 0.001 : 0.008;
  if (field == Field::length) return 0.02;
  // Different vectors often share their filler bytes.
  return is_payload(field) ? std::optional(0.7) : std::nullopt;
}

Bitset thinned(const Bitset& set) {
  const std::size_t step = set.count() / kSamplesToTally + 1;
  return step == 1 ? set : set.filtered([&](std::size_t i) { return hash_word(i) % step == 0; });
}

// One length out of an even spread of lengths says nothing.
bool stands_out(const Tally& tally, const Tally::Entry& entry) {
  std::size_t around = 0;
  for (std::uint64_t value = entry.key - 8; value != entry.key + 9; ++value) {
    if (value != entry.key) around += tally.count(value);
  }
  return entry.count >= 4 && 4 * entry.count > around;
}

}  // namespace

Clues::Clues(const Scene& scene, const Fingerprint& start, const Bitset& focus, const Bitset& among,
             Purpose purpose, double min_share)
    : scene_(scene), start_(start), among_(among), purpose_(purpose), min_share_(min_share) {
  const Bitset tallied = thinned(focus);
  for (int number = 0; number < kFieldCount; ++number) {
    const auto field = static_cast<Field>(number);
    if (penalty_for(field, purpose, start) && !start.exactly(field)) add_values(field, tallied);
  }
  if (purpose == Purpose::narrow) {
    for (const Field field : {Field::length, Field::ttl}) {
      if (start.find(field) != nullptr) continue;
      if (auto range = shared_range(scene, focus, field)) add(std::move(*range));
    }
    for (const Field field : {Field::source_port, Field::length, Field::tcp_window}) {
      if (start.find(field) != nullptr) continue;
      auto set = shared_values(scene, focus, field, 8, 0.99);
      if (!set || set->values.size() == 1) continue;
      add(std::move(*set));
      items_.back().prior = 1;  // Only to miss users: one of the values may be theirs.
    }
  }
  if (start.sources.empty()) add_sources(tallied);
}

void Clues::add_values(Field field, const Bitset& focus) {
  const Tally tally = scene_.tally(focus, field);
  const double total = scene_.weights().of(focus);
  for (const Tally::Entry& entry : tally.heaviest(kValuesPerField)) {
    if (entry.weight < min_share_ * total || entry.count < 3) break;
    Condition condition{field, {static_cast<std::uint32_t>(entry.key)}};
    if (field == Field::length && !stands_out(tally, entry)) continue;
    const bool one_senders_port =
        field == Field::source_port && entry.weight < total / 2 &&
        scene_.tally_sources(scene_.select(focus, condition)).entries().size() < 3;
    if (!one_senders_port) add(std::move(condition));
  }
}

void Clues::add(Condition condition) {
  items_.push_back({.field = static_cast<int>(condition.field),
                    .members = scene_.select(among_, condition),
                    .prior = condition_prior(condition, start_.protocol),
                    .penalty = penalty_for(condition.field, purpose_, start_).value_or(0)});
  conditions_.push_back(std::move(condition));
}

// A last resort, since an attacker changes sources more easily than anything else.
void Clues::add_sources(const Bitset& focus) {
  const double total = scene_.weights().of(focus);
  double listed = 0;
  for (const Tally::Entry& entry : scene_.tally_sources(focus).heaviest(kMaxListedSources)) {
    if (entry.count < 16 || entry.weight < total / 200) break;
    const IpAddress& source = scene_[entry.last].source;
    sources_.push_back(Prefix::of(source, source.bits()));
    listed += entry.weight;
  }
  // A list of some of a botnet would only cut one vector into several.
  if (listed < (purpose_ == Purpose::identify ? 0.9 : 0.5) * total) return;
  std::sort(sources_.begin(), sources_.end());
  items_.push_back({.field = kFieldCount,
                    .members = scene_.select(among_, sources_),
                    .prior = kSourceListPrior,
                    .penalty = purpose_ == Purpose::identify ? 0.8 : 0.05});
}

Fingerprint Clues::applied(const miner::Pattern& pattern) const {
  Fingerprint result = start_;
  for (const std::size_t item : pattern.items) {
    if (item < conditions_.size()) {
      result.set(conditions_[item]);
    } else {
      result.sources = sources_;
    }
  }
  return result;
}

double prior_of(const Fingerprint& fingerprint) {
  double prior = protocol_prior(fingerprint.protocol);
  for (const Condition& condition : fingerprint.conditions) {
    prior *= condition_prior(condition, fingerprint.protocol);
  }
  return fingerprint.sources.empty() ? prior : prior * kSourceListPrior;
}

std::optional<Condition> shared_values(const Scene& scene, const Bitset& among, Field field,
                                       std::size_t most_values, double share) {
  double missing = share * scene.weights().of(among);
  Condition condition{field};
  for (const Tally::Entry& entry : scene.tally(among, field).heaviest(most_values)) {
    if (entry.count < 3) break;
    condition.values.push_back(entry.key);
    missing -= entry.weight;
    if (missing > 1e-6) continue;
    std::sort(condition.values.begin(), condition.values.end());
    return condition;
  }
  return std::nullopt;
}

std::optional<Condition> shared_range(const Scene& scene, const Bitset& among, Field field) {
  std::vector<Tally::Entry> seen = scene.tally(among, field).entries();
  if (seen.size() < 3) return std::nullopt;
  std::sort(seen.begin(), seen.end(), [](const auto& a, const auto& b) { return a.key < b.key; });

  // From the middle nine tenths, outwards for as long as the values stay close.
  const double tail = scene.weights().of(among) / 20;
  std::size_t low = 0;
  std::size_t high = seen.size() - 1;
  for (double left = tail; seen[low].weight < left; ++low) left -= seen[low].weight;
  for (double left = tail; seen[high].weight < left; --high) left -= seen[high].weight;
  const std::int64_t core_low = seen[low].key;
  const std::int64_t core_high = seen[high].key;
  const std::int64_t reach = (core_high - core_low) / 2 + 8;
  const std::uint64_t gap = (core_high - core_low) / 8 + 4;
  const auto value = [&](std::size_t i) { return static_cast<std::int64_t>(seen[i].key); };
  while (low > 0 && seen[low].key - seen[low - 1].key <= gap &&
         core_low - value(low - 1) <= reach) {
    --low;
  }
  while (high + 1 < seen.size() && seen[high + 1].key - seen[high].key <= gap &&
         value(high + 1) - core_high <= reach) {
    ++high;
  }

  // The fewer the samples, the further unseen values may lie outside them.
  const std::int64_t margin = 4 * (value(high) - value(low)) / static_cast<int>(among.count());
  const std::int64_t first = std::max<std::int64_t>(value(low) - margin, 0);
  const std::int64_t last =
      std::min<std::int64_t>(value(high) + margin, field == Field::ttl ? 255 : 65535);
  if (field == Field::ttl && first > kHighestUsualTtl)
    return Condition{field, {kHighestUsualTtl + 1, 255}, true};
  if (first >= last || (field == Field::length && first < 200 && last - first > 1000)) {
    return std::nullopt;
  }
  return Condition{
      field, {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(last)}, true};
}

}  // namespace edgeutils::fpscan
