#include "tools/fpscan/requests/bulk.h"

#include <algorithm>
#include <map>

namespace edgeutils::fpscan::requests {

std::vector<ValueCount> bulk_values(const Scene& scene, Facet facet, const Bitset& set,
                                    double part) {
  std::vector<ValueCount> values = scene.histogram(facet, set);
  const double least = part * typical(values).weight;
  std::erase_if(values,
                [&](const ValueCount& count) { return count.weight < least || count.samples < 5; });
  return values;
}

std::vector<ValueCount> busy_clients(const Scene& scene, const Bitset& set) {
  std::vector<ValueCount> clients = bulk_values(scene, Facet::client, set, 0.4);
  // A client's habit is the user agent of most of its requests, or that it has none such.
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> uses;
  (set & scene.having(Facet::client, clients)).for_each([&](std::size_t i) {
    uses[{scene.value(Facet::client, i), scene.value(Facet::user_agent, i)}] += scene[i].weight;
  });
  std::map<std::uint32_t, std::uint32_t> habits;
  std::map<std::uint32_t, double> weights;
  double total = 0;
  for (const ValueCount& client : clients) {
    std::uint32_t& habit = habits[client.value];
    for (auto use = uses.lower_bound({client.value, 0});
         use != uses.end() && use->first.first == client.value; ++use) {
      if (use->second > client.weight / 2) habit = use->first.second;
    }
    weights[habit] += client.weight;
    total += client.weight;
  }
  const auto shared = std::find_if(weights.begin(), weights.end(),
                                   [&](const auto& habit) { return habit.second > total / 2; });
  std::erase_if(clients, [&](const ValueCount& client) {
    const std::uint32_t habit = habits[client.value];
    return shared != weights.end() ? habit != shared->first
                                   : claims_to_crawl(scene.text(Facet::user_agent, habit));
  });
  return clients;
}

}  // namespace edgeutils::fpscan::requests
