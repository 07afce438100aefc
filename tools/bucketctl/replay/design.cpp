#include "tools/bucketctl/replay/design.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/base/text.h"
#include "tools/bucketctl/rows.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::uint64_t kMaxCount = 1000;      // Of sites, regions, servers or workers.
constexpr std::uint64_t kMaxStores = 100'000;  // Sites times servers.

// In the order in which a request meets them.
constexpr auto kCaches = std::to_array<Layer>({{"per-server", Placement::server},
                                               {"sharded", Placement::ring},
                                               {"regional", Placement::region},
                                               {"cache", Placement::single},
                                               {"upper", Placement::single},
                                               {kReserve, Placement::single}});
constexpr auto kPools =
    std::to_array<Layer>({{"worker-pools", Placement::worker}, {"shared-pool", Placement::server}});
constexpr auto kInstances =
    std::to_array<Layer>({{"instances", Placement::server}, {"ring-instances", Placement::ring}});

template <std::uint32_t Design::*Member, std::uint64_t Most = kMaxCount>
void set_count(Design& design, std::string_view value, const Location& where) {
  design.*Member = static_cast<std::uint32_t>(parse_unsigned(value, where, 1, Most));
}

template <Duration Design::*Member>
void set_duration(Design& design, std::string_view value, const Location& where) {
  design.*Member = std::min(parse_duration(value, where), kForever);
}

void set_servers(Design& design, std::string_view value, const Location& where) {
  design.servers = to_double(value)
                       ? Design::numbered_servers(parse_unsigned(value, where, 1, kMaxCount))
                       : open_upstream(std::string(value), {});
}

constexpr auto kSettings = std::to_array<DesignSetting>({
    {"ttl", "DURATION", "How long an object stays fresh (default for ever)",
     set_duration<&Design::ttl>},
    {"inactive", "DURATION", "How long a cache keeps what nobody asks for (default for ever)",
     set_duration<&Design::inactive>},
    {"servers", "N|FILE", "Each site's servers, as a number or as for ring (default 1)",
     set_servers},
    {"sites", "N", "Sites, among which clients are spread (default 1)", set_count<&Design::sites>},
    {"regions", "N", "Groups of sites, each with a regional tier (default 1)",
     set_count<&Design::regions>},
    {"workers", "N", "Worker processes on each server (default 1)", set_count<&Design::workers>},
    {"keepalive-timeout", "DURATION", "How long an idle origin connection lasts (default 60s)",
     set_duration<&Design::keepalive_timeout>},
    {"keepalive-requests", "N", "The most requests on one origin connection (default 1000)",
     set_count<&Design::keepalive_requests, UINT32_MAX>},
    {"origin-time", "DURATION", "How long a request occupies its connection (default 0s)",
     set_duration<&Design::origin_time>},
    {"warm-for", "DURATION", "How long an idle instance stays warm (default 5m)",
     set_duration<&Design::warm_for>},
});

template <typename Named>
const Named* find_named(std::span<const Named> all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found == all.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_word(std::string_view name, const Location& where) {
  std::vector<std::string> known;
  for (const std::span<const Layer> layers :
       std::initializer_list<std::span<const Layer>>{kCaches, kPools, kInstances}) {
    for (const Layer& layer : layers) known.emplace_back(layer.name);
  }
  for (const DesignSetting& setting : kSettings) known.emplace_back(setting.name);
  throw Error(where, fmt::format("{} is neither a layer nor a setting", quote(name)),
              suggest(name, known));
}

void add_word(Design& design, std::string_view word, const Location& where) {
  const std::string_view name = word.substr(0, word.find('='));
  const bool has_value = name.size() < word.size();
  const std::string_view value = word.substr(has_value ? name.size() + 1 : name.size());
  const auto refuse_second = [&](const Layer& first) {
    throw Error(where, fmt::format("{} cannot be combined with {}", name, first.name),
                "to compare them, give each a --design of its own");
  };
  const auto set_once = [&](std::optional<Layer>& place, const Layer& layer) {
    if (place) refuse_second(*place);
    place = {layer.name, layer.placement, has_value ? parse_count(value, where) : kUnbounded};
  };
  if (const auto* setting = find_named<DesignSetting>(kSettings, name)) {
    setting->set(design, value, where);
  } else if (const auto* cache = find_named<Layer>(kCaches, name)) {
    if (const auto* first = find_named<Layer>(design.caches, name)) refuse_second(*first);
    design.caches.push_back(
        {cache->name, cache->placement, has_value ? parse_size(value, where) : kUnbounded});
  } else if (const auto* pools = find_named<Layer>(kPools, name)) {
    set_once(design.pools, *pools);
  } else if (const auto* instances = find_named<Layer>(kInstances, name)) {
    set_once(design.instances, *instances);
  } else {
    refuse_word(name, where);
  }
}

}  // namespace

Upstream Design::numbered_servers(std::uint64_t count) {
  Upstream upstream;
  for (std::uint64_t i = 1; i <= count; ++i) upstream.servers.push_back({fmt::format("s{}", i)});
  return upstream;
}

bool Design::needs_times() const {
  return pools || instances || ttl != kForever || inactive != kForever ||
         find_named<Layer>(caches, kReserve) != nullptr;
}

bool Design::needs_sizes() const {
  return std::ranges::any_of(caches,
                             [](const Layer& layer) { return layer.capacity != kUnbounded; });
}

std::span<const DesignSetting> design_settings() { return kSettings; }

Design parse_design(std::string_view words, const Design& common) {
  const Location where("--design");
  Design design = common;
  design.name = words;
  for (const std::string_view word : split_fields(words, "+")) add_word(design, word, where);
  if (design.caches.empty() && !design.pools && !design.instances) add_word(design, "cache", where);
  std::ranges::sort(design.caches, {},
                    [](const Layer& layer) { return find_named<Layer>(kCaches, layer.name); });
  if (design.regions > design.sites) {
    throw Error(where, "there are more regions than sites", "give more --sites");
  }
  if (design.sites * design.servers.servers.size() > kMaxStores) {
    throw Error(where, fmt::format("an edge has at most {} servers", format_integer(kMaxStores)),
                "give fewer --sites or --servers");
  }
  return design;
}

}  // namespace edgeutils::bucketctl
