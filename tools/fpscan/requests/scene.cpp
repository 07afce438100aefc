#include "tools/fpscan/requests/scene.h"

#include <algorithm>
#include <unordered_map>

namespace edgeutils::fpscan::requests {

Scene::Scene(std::span<const Sample> traffic, std::span<const Sample> baseline) {
  std::vector<double> weights;
  for (const std::span<const Sample> part : {traffic, baseline}) {
    for (const Sample& sample : part) {
      samples_.push_back(&sample);
      weights.push_back(sample.weight);
    }
  }
  weights_ = miner::Weights(std::move(weights));
  for (std::size_t index = 0; index < kFacetCount; ++index) {
    const auto facet = static_cast<Facet>(index);
    auto& [values, texts] = columns_[index];
    std::unordered_map<std::string_view, std::uint32_t> numbers;
    texts.emplace_back();
    for (const Sample* sample : samples_) {
      values.push_back(kNotLogged);
      if (!sample->has(facet)) continue;
      const auto [entry, added] =
          numbers.try_emplace((*sample)[facet], static_cast<std::uint32_t>(texts.size()));
      if (added) texts.push_back(entry->first);
      values.back() = entry->second;
    }
  }
  traffic_ = Bitset::where(size(), [&](std::size_t i) { return i < traffic.size(); });
  baseline_ = Bitset::where(size(), [&](std::size_t i) { return i >= traffic.size(); });
  browsing_ = Bitset::where(size(), [&](std::size_t i) { return samples_[i]->browses; });
  std::vector<bool> claims;
  for (const std::string_view agent : column(Facet::user_agent).texts) {
    claims.push_back(claims_to_crawl(agent));
  }
  crawling_ = chosen(Facet::user_agent, claims);
}

double Scene::share(const Bitset& part, const Bitset& whole) const {
  const double total = weight(whole);
  return total > 0 ? weights_.of_both(part, whole) / total : 0;
}

std::vector<ValueCount> Scene::histogram(Facet facet, const Bitset& set) const {
  std::vector<ValueCount> counts(column(facet).texts.size());
  set.for_each([&](std::size_t i) {
    ValueCount& count = counts[value(facet, i)];
    count = {value(facet, i), count.weight + weights_[i], count.samples + 1};
  });
  std::erase_if(counts, [](const ValueCount& count) { return count.value == kNotLogged; });
  std::stable_sort(counts.begin(), counts.end(),
                   [](const ValueCount& a, const ValueCount& b) { return a.weight > b.weight; });
  return counts;
}

Bitset Scene::chosen(Facet facet, const std::vector<bool>& by_value) const {
  const std::vector<std::uint32_t>& values = column(facet).values;
  return Bitset::where(
      size(), [&](std::size_t i) { return values[i] != kNotLogged && by_value[values[i]]; });
}

Bitset Scene::having(Facet facet, std::span<const ValueCount> values) const {
  std::vector<bool> listed(column(facet).texts.size());
  for (const ValueCount& count : values) listed[count.value] = true;
  return chosen(facet, listed);
}

Bitset Scene::meeting(const Condition& condition) const {
  std::vector<bool> meets;
  for (const std::string_view text : column(condition.facet).texts) {
    meets.push_back(condition.matches(text));
  }
  return chosen(condition.facet, meets);
}

Bitset Scene::novel(Facet facet) const {
  std::vector<ValueCount> counts = histogram(facet, traffic_ | baseline_);
  std::erase_if(counts, [](const ValueCount& count) { return count.samples > 3; });
  return having(facet, counts);
}

ValueCount typical(std::span<const ValueCount> histogram) {
  double half = 0;
  for (const ValueCount& count : histogram) half += count.weight / 2;
  for (const ValueCount& count : histogram) {
    half -= count.weight;
    if (half <= 0) return count;
  }
  return {};
}

}  // namespace edgeutils::fpscan::requests
