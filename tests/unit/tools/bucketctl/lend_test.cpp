// Sites that each balance their own table, against a model of the load that results.
#include <algorithm>
#include <functional>
#include <random>
#include <set>

#include "tests/unit/tools/bucketctl/fleets.h"
#include "tools/bucketctl/balance/lend.h"
#include "tools/bucketctl/table/succession.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::size_t kServersPerSite = 3;
constexpr double kMaxLoad = 80;
constexpr std::int64_t kStepBuckets = 51;

// Sites A, B, C... lie in a row. A site's demand is its load while it lends and borrows nothing.
class SimulatedSites {
 public:
  explicit SimulatedSites(std::vector<double> site_demands) : demands(std::move(site_demands)) {
    std::vector<Server> servers;
    for (std::uint32_t i = 0; i < demands.size() * kServersPerSite; ++i) {
      servers.push_back(numbered_server(i + 1));
      servers.back().site = name(i / kServersPerSite);
    }
    for (std::size_t site = 0; site < demands.size(); ++site) {
      tables.push_back(make_table(servers, 1024, clock_at(0), name(site)));
    }
  }

  static std::string name(std::size_t site) { return {static_cast<char>('A' + site)}; }

  [[nodiscard]] Loads true_loads() const {
    Loads loads(demands.size() * kServersPerSite, 0.0);
    for (std::size_t site = 0; site < demands.size(); ++site) {
      const std::vector<std::int64_t> counts = tables[site].counts();
      for (std::size_t i = 0; i < loads.size(); ++i) {
        *loads[i] += demands[site] * kServersPerSite * static_cast<double>(counts[i]) / 1024;
      }
    }
    return loads;
  }

  [[nodiscard]] double load(std::size_t site) const {
    const Loads loads = true_loads();
    double sum = 0;
    for (std::size_t i = 0; i < kServersPerSite; ++i) sum += *loads[site * kServersPerSite + i];
    return sum / kServersPerSite;
  }

  [[nodiscard]] std::int64_t lent(std::size_t from, std::size_t to) const {
    for (const Loan& loan : tables[from].loans()) {
      if (loan.site == name(to)) return loan.buckets;
    }
    return 0;
  }

  // All sites take each step at once, by the same readings. No step may break a connection.
  void run(
      int steps, const std::function<void(Loads&)>& distort = [](Loads&) {}) {
    for (int step = 0; step < steps; ++step) {
      seconds += 30;
      Loads loads = true_loads();
      distort(loads);
      for (std::size_t site = 0; site < tables.size(); ++site) step_site(site, loads);
    }
  }

  std::vector<double> demands;
  std::vector<Table> tables;
  std::int64_t seconds = 0;
  std::string refusal;  // The last that any site met.
  Guards guards;

 private:
  void step_site(std::size_t site, const Loads& loads) {
    LendSettings settings{.max_load = kMaxLoad, .nearest = {}};
    for (std::size_t distance = 1; distance < tables.size(); ++distance) {
      if (site >= distance) settings.nearest.push_back(name(site - distance));
      if (site + distance < tables.size()) settings.nearest.push_back(name(site + distance));
    }
    const Clock clock = clock_at(seconds);
    Table next = tables[site];
    try {
      balance_sites(next, loads, {.max_move = kStepBuckets}, settings, clock, guards);
    } catch (const Refusal& error) {
      refusal = error.cause();
      return;
    }
    commit(next, tables[site], clock);
    REQUIRE_NOTHROW(check_succession(tables[site], next, clock, {}, {}));
    tables[site] = next;
  }
};

void set_site_load(Loads& loads, std::size_t site, std::optional<double> load) {
  std::fill_n(loads.begin() + static_cast<std::ptrdiff_t>(site * kServersPerSite), kServersPerSite,
              load);
}

}  // namespace

TEST_CASE("a full site lends to its nearest neighbour step by step, rests, and takes all back") {
  SimulatedSites sites({100, 30, 30});
  sites.run(1);
  CHECK(sites.lent(0, 1) == kStepBuckets);
  sites.run(10);
  CHECK(sites.load(0) <= kMaxLoad);
  CHECK(sites.load(0) > 0.9 * kMaxLoad);
  const std::int64_t settled = sites.lent(0, 1);
  sites.run(60);
  CHECK(sites.lent(0, 1) == settled);
  CHECK(sites.lent(0, 2) == 0);
  sites.demands[0] = 60;
  sites.run(8);
  CHECK(sites.tables[0].loans().empty());
  CHECK(sites.refusal.empty());
}

TEST_CASE("no more is lent than the limit in total") {
  SimulatedSites sites({200, 0, 0});
  sites.run(40);
  CHECK(sites.lent(0, 1) + sites.lent(0, 2) == 307);
}

TEST_CASE("no borrower is overloaded, by several lenders, noise or late readings") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    SimulatedSites sites({105, 40 + static_cast<double>(random() % 30), 100, 95, 50});
    std::vector<Loads> late(seed % 3, sites.true_loads());
    for (int step = 0; step < 25; ++step) {
      sites.run(1, [&](Loads& loads) {
        late.push_back(loads);
        loads = late[late.size() - 1 - seed % 3];
        for (auto& load : loads) *load *= 0.99 + static_cast<double>(random() % 21) / 1000;
      });
      REQUIRE(std::max(sites.load(1), sites.load(4)) <= kMaxLoad);
    }
    CHECK(sites.load(4) > 60);
    CHECK(sites.refusal == "");
  }
}

TEST_CASE("the overflow goes on to the next site, which is the first to give it back") {
  SimulatedSites sites({100, 64, 20});
  sites.run(25);
  CHECK(sites.load(0) <= kMaxLoad);
  const std::int64_t near = sites.lent(0, 1);
  const std::int64_t far = sites.lent(0, 2);
  CHECK((near > 50 && far > 100));
  sites.demands[0] = 88;
  sites.run(5);
  CHECK(sites.lent(0, 1) == near);
  CHECK(sites.lent(0, 2) < far);
}

TEST_CASE("a borrower that fills with its own traffic is relieved, and another takes over") {
  SimulatedSites sites({95, 40, 20});
  sites.run(15);
  sites.demands[1] = 76;
  sites.run(25);
  CHECK(sites.load(1) <= kMaxLoad);
  CHECK(sites.load(0) <= kMaxLoad);
  CHECK(sites.refusal == "");
}

TEST_CASE("poison stops before a third site is lost") {
  // A site hangs while it serves a poisoned bucket. In some runs it stays hung, shows that late, or
  // gives no more readings.
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    SimulatedSites sites({60, 40 + static_cast<double>(random() % 28), 40, 40});
    std::vector<std::size_t> poisoned(seed % 4 == 0 ? 1 : 1 + random() % 300);
    for (std::size_t& bucket : poisoned) bucket = random() % 1024;
    std::vector<std::set<std::size_t>> history(seed % 3 + 1, {0});
    std::set<std::size_t> lost;
    sites.run(70, [&](Loads& loads) {
      std::set<std::size_t> hung = seed % 2 == 0 ? lost : std::set<std::size_t>{};
      for (const std::size_t bucket : poisoned) {
        hung.insert(sites.tables[0].buckets[bucket].current / kServersPerSite);
      }
      lost.insert(hung.begin(), hung.end());
      history.push_back(hung);
      for (const std::size_t site : history[history.size() - 1 - seed % 3]) {
        set_site_load(loads, site, site > 0 && seed % 5 == 0 ? std::nullopt : std::optional(100.0));
      }
    });
    CHECK(lost.size() <= 2);
    if (lost.size() == 2 && seed % 5 != 0)
      CHECK(mentions(sites.refusal, "load does not follow the traffic"));
  }
}

TEST_CASE("a halt lasts while the site is full, and can be forced") {
  SimulatedSites sites({60, 20});
  const auto stuck = [](Loads& loads) { set_site_load(loads, 0, 100); };
  sites.run(60, stuck);
  CHECK(mentions(sites.refusal, "site A went from 973 to 769 buckets"));
  CHECK(sites.tables[0].loans().empty());
  sites.guards = lifting(kFollowGuard);
  sites.run(1, stuck);
  CHECK(sites.lent(0, 1) == kStepBuckets);
}

TEST_CASE("a borrower whose load does not rise is losing the traffic, and its loan ends") {
  SimulatedSites sites({120, 20});
  sites.run(6, [](Loads& loads) { set_site_load(loads, 1, 20); });
  CHECK(sites.tables[0].loans().empty());
  CHECK(mentions(sites.refusal, "site B went from 0 to"));
}

TEST_CASE("a loan that is not renewed is ended by the next step") {
  SimulatedSites sites({100, 30});
  sites.run(8);
  sites.seconds += 570;
  CHECK_FALSE(sites.tables[0].loans().at(0).expired(clock_at(sites.seconds).now));
  sites.run(1);
  CHECK(sites.tables[0].loans().empty());

  sites.run(8);
  sites.run(21, [](Loads& loads) { set_site_load(loads, 1, std::nullopt); });
  CHECK(sites.tables[0].loans().empty());
}

TEST_CASE("edits keep a loan, but the buckets of a borrower that leaves come home") {
  SimulatedSites sites({100, 30});
  sites.run(8);
  Table& table = sites.tables[0];
  const std::int64_t lent = sites.lent(0, 1);
  const std::int64_t on_s4 = table.counts()[3];
  drain_servers(table, {"s1"}, clock_at(1000), {});
  CHECK(sites.lent(0, 1) == lent);
  fail_servers(table, {"s4"}, clock_at(1000));
  CHECK(sites.lent(0, 1) == lent - on_s4);
  CHECK(mentions(testing::error_from([&] {
                   drain_servers(table, {"s2", "s3"}, clock_at(2000), {});
                 }),
                 "no server to take traffic"));
}

}  // namespace edgeutils::bucketctl
