#include "tools/bucketctl/replay/edge.h"

#include <algorithm>

#include "common/sketch/hash.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::uint64_t kSmallestOnCurve = 1U << 20U;
constexpr std::uint64_t kLargestOnCurve = std::uint64_t{1} << 60U;

Duration after(Duration time, Duration span) {
  return time + std::min(span, Duration::max() - time);
}

}  // namespace

bool Pool::request(Duration now, const Design& design) {
  for (; !busy_.empty() && busy_.front().idle_from <= now; busy_.pop_front()) {
    if (busy_.front().requests < design.keepalive_requests) idle_.push_back(busy_.front());
  }
  while (!idle_.empty() && (idle_.size() > design.pools->capacity ||
                            now - idle_.front().idle_from >= design.keepalive_timeout)) {
    idle_.pop_front();
  }
  const bool reused = !idle_.empty();
  busy_.push_back({after(now, design.origin_time), reused ? idle_.back().requests + 1 : 1});
  if (reused) idle_.pop_back();
  return reused;
}

Edge::Edge(const Design& design) : design_(&design), ring_(design.servers.servers) {
  for (std::uint32_t i = 0; i < design.servers.servers.size(); ++i) {
    if (!design.servers.servers[i].down) servers_up_.push_back(i);
  }
  for (const Layer& layer : design.caches) {
    const Duration in_reserve = design.ttl >= kReserveLeastTtl ? kReserveInactive : Duration{};
    caches_.push_back(stores_for(layer, layer.name == kReserve ? in_reserve : design.inactive));
  }
  if (design.instances) instances_ = stores_for(*design.instances, design.warm_for);
  result_.caches.resize(caches_.size());
}

std::vector<Store> Edge::stores_for(const Layer& layer, Duration inactive) const {
  std::size_t count = design_->sites * design_->servers.servers.size();
  if (layer.placement == Placement::region) count = design_->regions;
  if (layer.placement == Placement::single) count = 1;
  return {count, Store(layer.capacity, inactive)};
}

// A tier above the sites is a site itself, whose servers share its objects by the ring.
Edge::Place Edge::next_place(Place place, Placement placement, std::uint32_t on_ring) const {
  if (placement == Placement::region) place.site %= design_->regions;
  if (placement == Placement::single) place.site = 0;
  if (placement != Placement::server && servers_up_.size() > 1) {
    place.server = ring_.index_at(on_ring);
  }
  return place;
}

std::size_t Edge::store_at(Place place, Placement placement) const {
  if (placement == Placement::region || placement == Placement::single) return place.site;
  return place.site * design_->servers.servers.size() + place.server;
}

// Random, but the same in every run.
std::uint32_t Edge::pick(std::size_t choices) {
  return choices == 1 ? 0
                      : static_cast<std::uint32_t>((hash_word(++picks_) >> 32U) * choices >> 32U);
}

void Edge::run_code(const Visit& visit, Place place) {
  const Placement placement = design_->instances->placement;
  Store& store = instances_[store_at(next_place(place, placement, visit.host_on_ring), placement)];
  const bool warm = store.find(visit.host, visit.time).has_value();
  if (!warm) store.put(visit.host, 1, Duration::max(), visit.time);
  result_.instances.count(warm);
}

// Most logs give whole seconds, which would make all requests of a second need a connection at
// once. They are spaced as those of the second before were.
Duration Edge::spread_over_second(Duration time) {
  constexpr Duration kSecond = std::chrono::seconds(1);
  if (time % kSecond != Duration{} || design_->origin_time == Duration{}) return time;
  if (std::exchange(second_, time) != time) in_last_second_ = std::exchange(in_this_second_, 0);
  const std::int64_t before = in_this_second_++;
  return time + kSecond * before / std::max(in_last_second_, in_this_second_);
}

void Edge::ask_origin(const Visit& visit, Place place) {
  ++result_.origin.requests;
  result_.origin.bytes += caches_.empty() ? visit.bytes_sent : visit.bytes;
  if (!design_->pools) return;
  const std::size_t workers = design_->pools->placement == Placement::worker ? design_->workers : 1;
  const std::size_t owner = store_at(place, Placement::server) * workers + pick(workers);
  Pool& pool = pools_[{owner, visit.host}];
  result_.connections.count(pool.request(spread_over_second(visit.time), *design_));
}

// `place` is that of the first cache. An object keeps its age on the way down, so it expires in
// every tier at once.
void Edge::fetch(const Visit& visit, Place place) {
  std::optional<Duration> expires;
  missed_.clear();
  for (std::size_t i = 0; i < caches_.size() && !expires; ++i) {
    const Placement placement = design_->caches[i].placement;
    if (i > 0) place = next_place(place, placement, visit.object_on_ring);
    Store& store = caches_[i][store_at(place, placement)];
    if (visit.cacheable) expires = store.find(visit.object, visit.time);
    if (visit.cacheable && !expires) missed_.push_back(&store);
    result_.caches[i].count(expires.has_value());
  }
  if (!expires) ask_origin(visit, place);
  for (Store* store : missed_) {
    store->put(visit.object, visit.bytes, expires.value_or(after(visit.time, design_->ttl)),
               visit.time);
  }
}

void Edge::play(std::span<const Visit> visits) {
  places_.clear();
  for (const Visit& visit : visits) {
    const Place place{static_cast<std::uint32_t>((visit.client >> 32U) * design_->sites >> 32U),
                      servers_up_[pick(servers_up_.size())]};
    if (design_->instances) run_code(visit, place);
    places_.push_back(place);
  }
  if (!caches_.empty()) {
    const Placement first = design_->caches[0].placement;
    for (std::size_t i = 0; i < visits.size(); ++i) {
      places_[i] = next_place(places_[i], first, visits[i].object_on_ring);
    }
    for (std::size_t i = 0; i < visits.size(); ++i) {
      caches_[0][store_at(places_[i], first)].prefetch(visits[i].object);
    }
  }
  for (std::size_t i = 0; i < visits.size(); ++i) fetch(visits[i], places_[i]);
}

SizeCurve::SizeCurve(const Design& design)
    : ttl_(design.ttl), points_{{Store(kSmallestOnCurve, design.inactive)}} {}

void SizeCurve::play(std::span<const Visit> visits) {
  for (const Visit& visit : visits) {
    // A larger cache does the same as the largest so far, until that has to evict something.
    while (visit.cacheable && visit.bytes > points_.back().cache.room() &&
           points_.back().cache.capacity() < kLargestOnCurve) {
      Point larger = points_.back();
      larger.cache.grow_to(4 * larger.cache.capacity());
      points_.push_back(std::move(larger));
    }
    for (auto& [cache, origin] : points_) {
      if (visit.cacheable && cache.find(visit.object, visit.time)) continue;
      ++origin.requests;
      origin.bytes += visit.bytes;
      if (visit.cacheable)
        cache.put(visit.object, visit.bytes, after(visit.time, ttl_), visit.time);
    }
  }
}

}  // namespace edgeutils::bucketctl
