#include "tools/fpscan/detect/scene.h"

#include <algorithm>

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kSmallestBaseline = 100;
constexpr std::size_t kFetchAhead = 16;

bool within_any(std::span<const Prefix> prefixes, const IpAddress& address) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](const Prefix& prefix) { return prefix.contains(address); });
}

}  // namespace

Scene::Scene(std::span<const Sample> samples, std::span<const Sample> baseline,
             const Prefix& victim, std::span<const Prefix> settled)
    : victim_(victim) {
  std::vector<double> weights;
  double total = 0;
  for (const Sample& sample : samples) {
    if (!victim.contains(sample.destination) || within_any(settled, sample.source) ||
        within_any(settled, sample.destination)) {
      continue;
    }
    samples_.push_back(&sample);
    weights.push_back(sample.weight);
    total += sample.weight;
  }
  const std::size_t live_count = samples_.size();

  // A baseline from another server still shows what users send.
  const auto to_victim = [&](const Sample& sample) { return victim.contains(sample.destination); };
  const std::size_t own = std::count_if(baseline.begin(), baseline.end(), to_victim);
  for (const Sample& sample : baseline) {
    if (!sample.out_of_reach && (own < kSmallestBaseline || to_victim(sample))) {
      samples_.push_back(&sample);
    }
  }
  weights.resize(size(), total / std::max<std::size_t>(live_count, 1));
  weights_ = miner::Weights(std::move(weights));
  live_ = Bitset::where(size(), [&](std::size_t i) { return i < live_count; });
  baseline_ = Bitset::where(size(), [&](std::size_t i) { return i >= live_count; });
  for (const Sample* sample : samples_) protocols_.push_back(sample->protocol);
}

bool Scene::has_baseline() const { return baseline_.count() >= kSmallestBaseline; }

Bitset Scene::with_role(Role role) const {
  return live_.filtered([&](std::size_t i) { return samples_[i]->role == role; });
}

[[gnu::flatten]] const Scene::Column& Scene::column(Field field) const {
  Column& column = columns_[static_cast<int>(field)];
  if (column.values.size() != size()) {
    column.values.resize(size());
    column.present = Bitset::where(size(), [&](std::size_t i) {
      // The samples outgrow the cache, and each is two lines of it.
      const Sample* ahead = samples_[std::min(i + kFetchAhead, size() - 1)];
      __builtin_prefetch(&ahead->length);
      __builtin_prefetch(&ahead->transport);
      const auto value = value_of(*samples_[i], field);
      column.values[i] = value.value_or(0);
      return value.has_value();
    });
  }
  return column;
}

Bitset Scene::select(const Bitset& among, const Condition& condition) const {
  const Column& data = column(condition.field);
  return (among & data.present).filtered([&](std::size_t i) {
    return condition.accepts(data.values[i]);
  });
}

Bitset Scene::select(const Bitset& among, std::span<const Prefix> sources) const {
  return among.filtered([&](std::size_t i) { return within_any(sources, samples_[i]->source); });
}

Bitset Scene::select(const Bitset& among, const Fingerprint& fingerprint) const {
  Bitset members = among.filtered([&](std::size_t i) {
    return fingerprint.protocol ? protocols_[i] == *fingerprint.protocol
                                : !is_everyday_protocol(protocols_[i]);
  });
  for (const Condition& condition : fingerprint.conditions) members = select(members, condition);
  const std::uint8_t protocol = fingerprint.protocol.value_or(0);
  if (protocol == packet::kProtocolIcmp || protocol == packet::kProtocolIcmpv6) {
    members = members.filtered([&](std::size_t i) { return !samples_[i]->is_path_mtu_message(); });
  }
  return fingerprint.sources.empty() ? members : select(members, fingerprint.sources);
}

Tally Scene::tally(const Bitset& among, Field field) const {
  const std::size_t count = among.count();
  Tally result(count);
  if (count < size() / 8) {  // Too few to be worth filling a column.
    among.for_each([&](std::size_t i) {
      if (const auto value = value_of(*samples_[i], field)) result.add(*value, weights_[i], i);
    });
    return result;
  }
  const Column& data = column(field);
  const Bitset counted = among & data.present;
  counted.for_each([&](std::size_t i) { result.add(data.values[i], weights_[i], i); });
  return result;
}

Tally Scene::tally_sources(const Bitset& among) const {
  Tally result(among.count());
  among.for_each([&](std::size_t i) { result.add(samples_[i]->source_hash, weights_[i], i); });
  return result;
}

}  // namespace edgeutils::fpscan
