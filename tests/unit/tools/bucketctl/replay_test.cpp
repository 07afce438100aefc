#include <list>
#include <random>

#include "tests/unit/tools/bucketctl/fleets.h"
#include "tools/bucketctl/replay/edge.h"

namespace edgeutils::bucketctl {
namespace {

using std::chrono::hours;
using std::chrono::seconds;

Visit visit_at(Duration time, std::uint64_t object, std::uint64_t bytes = 1) {
  return {.time = time, .object = object, .bytes = bytes, .cacheable = true};
}

EdgeResult played(std::string_view words, const std::vector<Visit>& visits) {
  const Design design = parse_design(words, {});
  Edge edge(design);
  edge.play(visits);
  return edge.result();
}

// 20,000 visits of 500 clients to 200 objects on 20 hosts, ten a second.
std::vector<Visit> mixed_visits() {
  std::mt19937_64 random(1);
  std::vector<Visit> visits;
  for (int i = 0; i < 20'000; ++i) {
    Visit visit = visit_at(std::chrono::milliseconds(100 * i), random() % 200);
    visit.bytes = 1 + visit.object * 1000;
    visit.client = random() % 500 * (UINT64_MAX / 500);
    visit.host = visit.object % 20;
    visit.object_on_ring = Ring::hash(std::to_string(visit.object));
    visit.host_on_ring = Ring::hash(std::to_string(visit.host));
    visits.push_back(visit);
  }
  return visits;
}

}  // namespace

TEST_CASE("a store evicts as a plain list in order of use does") {
  constexpr std::uint64_t kCapacity = 3'000'000;
  Store store(kCapacity, kForever);
  std::list<Visit> model;
  std::uint64_t used = 0;
  for (const Visit& visit : mixed_visits()) {
    const bool held =
        model.remove_if([&](const Visit& old) { return old.object == visit.object; }) > 0;
    REQUIRE(store.find(visit.object, visit.time).has_value() == held);
    model.push_back(visit);
    if (held) continue;
    store.put(visit.object, visit.bytes, kForever, visit.time);
    for (used += visit.bytes; used > kCapacity; model.pop_front()) used -= model.front().bytes;
  }
}

TEST_CASE("an object is fetched once for each store that its placement can choose") {
  const std::vector<Visit> visits = mixed_visits();
  struct Row {
    const char* design;
    std::uint64_t copies;
  };
  for (const Row& row : {Row{"cache,sites=2,servers=3", 1},
                         {"per-server,sites=2,servers=3", 6},
                         {"sharded,sites=2,servers=3", 2},
                         {"sharded,regional,sites=4,regions=2,servers=3", 2},
                         {"upper,per-server,sites=2,servers=3", 1}}) {
    CHECK_MESSAGE(played(row.design, visits).origin.requests == 200 * row.copies, row.design);
  }
  const EdgeResult tiered = played("upper,sharded,sites=4", visits);
  CHECK(tiered.caches[0].misses() == 800);
  CHECK(tiered.caches[1].ratio() == doctest::Approx(0.75));
}

TEST_CASE("an object does not get younger on its way down the tiers") {
  const std::vector<Visit> visits{visit_at(seconds(0), 1), visit_at(seconds(50), 1),
                                  visit_at(seconds(55), 1), visit_at(seconds(60), 1)};
  CHECK(played("sharded,upper,ttl=60s", visits).origin.requests == 2);
  std::vector<Visit> two_sites = visits;
  for (std::size_t i = 1; i < two_sites.size(); ++i) two_sites[i].client = UINT64_MAX;
  CHECK(played("sharded,upper,ttl=60s,sites=2", two_sites).origin.requests == 2);
  CHECK(played("inactive=30s", visits).origin.requests == 2);
}

TEST_CASE("the reserve keeps what is fresh for ten hours, for 30 days after its last request") {
  const std::vector<Visit> visits{visit_at(hours(0), 1), visit_at(hours(2), 1),
                                  visit_at(hours(24 * 29), 1), visit_at(hours(24 * 58), 1),
                                  visit_at(hours(24 * 89), 1)};
  CHECK(played("upper,reserve,inactive=1h", visits).origin.requests == 2);
  CHECK(played("upper,reserve,inactive=1h,ttl=10h", visits).caches[1].hits == 1);
  CHECK(played("upper,reserve,inactive=1h,ttl=9h", visits).caches[1].hits == 0);
}

TEST_CASE("a connection is reused while it is idle, young and in a pool with room") {
  std::vector<Visit> visits = mixed_visits();
  for (Visit& visit : visits) visit.host = 0;
  const auto opened = [&](std::string_view words) {
    return played(words, visits).connections.misses();
  };
  CHECK(opened("shared-pool,workers=8") == 20);
  CHECK(opened("worker-pools,workers=8,keepalive-requests=99999") == 8);
  CHECK(opened("shared-pool,keepalive-timeout=50ms") == 20'000);
  CHECK(opened("shared-pool=0") == 20'000);
  CHECK(opened("shared-pool,origin-time=450ms,keepalive-requests=99999") == 5);
  for (Visit& visit : visits) visit.time = std::chrono::floor<seconds>(visit.time);
  CHECK(opened("shared-pool,origin-time=50ms,keepalive-requests=99999") <= 4);
}

TEST_CASE("instances on the ring start once for each host, and elsewhere once for each server") {
  const std::vector<Visit> visits = mixed_visits();
  CHECK(played("ring-instances,servers=10", visits).instances.misses() == 20);
  CHECK(played("instances,servers=10,warm-for=1h", visits).instances.misses() == 200);
  CHECK(played("instances=2,servers=10", visits).instances.ratio() < 0.15);
}

TEST_CASE("each point of the curve is what a cache of that size gives") {
  const std::vector<Visit> visits = mixed_visits();
  SizeCurve curve(parse_design("ttl=10m", {}));
  curve.play(visits);
  REQUIRE(curve.points().size() == 4);
  for (const auto& [cache, origin] : curve.points()) {
    const OriginLoad alone =
        played(fmt::format("cache={},ttl=10m", cache.capacity()), visits).origin;
    CHECK(origin.requests == alone.requests);
    CHECK(origin.bytes == alone.bytes);
  }
}

}  // namespace edgeutils::bucketctl
