#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "tests/unit/tools/bucketctl/fleets.h"
#include "tools/bucketctl/balance/balance.h"
#include "tools/bucketctl/balance/symptoms.h"
#include "tools/bucketctl/table/impact.h"

namespace edgeutils::bucketctl {
namespace {

constexpr BalanceSettings kUsual{.max_move = 51};

Loads loads_at_speeds(const Table& table, const std::vector<double>& speeds, double idle = 0) {
  const std::vector<std::int64_t> counts = table.counts();
  Loads loads;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double share = static_cast<double>(counts[i] * std::ssize(counts)) / 1024;
    loads.emplace_back(idle + 50 * share / speeds[i]);
  }
  return loads;
}

// The message of the refusal, or "no error".
std::string run_steps(Table& table, int steps, const std::function<Loads(int)>& read) {
  return testing::error_from([&] {
    for (int step = 0; step < steps; ++step) {
      const Table before = table;
      const Clock clock = clock_at(step * 10);
      CHECK(balance(table, read(step), kUsual, clock, {}).moved <= kUsual.max_move);
      CHECK(impact_of(before, table, clock).broken == 0);
    }
  });
}

double worst_deviation(const Table& table, const Loads& loads) {
  const Fleet fleet(table, loads);
  double worst = 0;
  for (const Member& member : fleet.members())
    worst = std::max(worst, std::abs(fleet.deviation(member)));
  return worst;
}

}  // namespace

TEST_CASE("servers of unequal speed come within 5% in 20 steps and then rest") {
  std::vector<std::vector<double>> fleets{{1, 2},
                                          {1, 1, 1, 2},
                                          {0.5, 1, 1.5, 2},
                                          {1, 1, 1, 1, 1, 2, 2, 2, 2, 2},
                                          {0.3, 1, 1, 1, 1, 1, 1, 1, 1, 1},
                                          {1, 1, 1, 1, 1, 1, 1, 1, 1, 3}};
  std::mt19937_64 random(1);
  for (int i = 0; i < 12; ++i) {
    std::vector<double>& speeds = fleets.emplace_back(3 + random() % 8);
    for (double& speed : speeds) speed = 0.6 + static_cast<double>(random() % 100) / 100;
  }
  for (std::size_t i = 0; i < fleets.size(); ++i) {
    CAPTURE(i);
    Table table = equal_table(fleets[i].size());
    double last = 10;
    const auto read = [&](int) {
      Loads loads = loads_at_speeds(table, fleets[i], i % 2 == 0 ? 0 : 5);
      const double worst = worst_deviation(table, loads);
      CHECK(worst <= last + 0.02);  // The mean itself moves a little.
      last = worst;
      return loads;
    };
    REQUIRE(run_steps(table, 20, read) == "no error");
    CHECK(worst_deviation(table, read(0)) < 0.05);
    const Table converged = table;
    REQUIRE(run_steps(table, 5, read) == "no error");
    CHECK(impact_of(converged, table, {}).moved <= 2);
  }
}

TEST_CASE("noise, lag and a rise in all traffic do not stop balancing") {
  const std::vector<double> speeds{0.6, 0.8, 1, 1, 1, 1.2, 1.5, 1.8};
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    std::mt19937_64 random(seed);
    Table table = equal_table(speeds.size());
    Loads felt = loads_at_speeds(table, speeds);
    const auto read = [&](int step) {
      Loads loads = loads_at_speeds(table, speeds);
      for (std::size_t i = 0; i < loads.size(); ++i) {
        felt[i] = *felt[i] * 0.3 + *loads[i] * 0.7;
        loads[i] =
            *felt[i] * (1 + 0.04 * step) * (0.98 + static_cast<double>(random() % 41) / 1000);
      }
      return loads;
    };
    CHECK(run_steps(table, 20, read) == "no error");
    CHECK(worst_deviation(table, loads_at_speeds(table, speeds)) < 0.05);
  }
}

TEST_CASE("poison is stopped before a third server is lost") {
  // A server that is given a poisoned bucket hangs, and in some runs stays hung without it.
  for (std::uint64_t seed = 0; seed < 48; ++seed) {
    CAPTURE(seed);
    std::mt19937_64 random(seed);
    const std::size_t servers = 4 + random() % 9;
    Table table = equal_table(servers);
    std::vector<std::size_t> poisoned(seed % 3 == 0 ? 1 : 1 + random() % 200);
    for (std::size_t& bucket : poisoned) bucket = random() % (1024 / servers / (1 + seed % 4));
    std::set<ServerIndex> lost;
    const auto read = [&](int) {
      std::set<ServerIndex> hung = seed % 2 == 0 ? lost : std::set<ServerIndex>{};
      for (const std::size_t bucket : poisoned) hung.insert(table.buckets[bucket].current);
      Loads loads = loads_at_speeds(table, std::vector<double>(servers, 1));
      for (const ServerIndex server : hung) loads[server] = 100;
      lost.insert(hung.begin(), hung.end());
      return loads;
    };
    CHECK(mentions(run_steps(table, 30, read), "load does not follow the buckets"));
    CHECK(lost.size() <= 2);
  }
}

TEST_CASE("a server that stays idle whatever it is given stops balancing") {
  Table table = equal_table(8);
  const auto read = [&](int) {
    Loads loads = loads_at_speeds(table, std::vector<double>(8, 1));
    loads[3] = 2;
    return loads;
  };
  CHECK(mentions(run_steps(table, 10, read), "s4 went from 128 to"));
  CHECK(table.counts()[3] < 256);
  CHECK(balance(table, read(0), kUsual, clock_at(999), lifting(kFollowGuard)).moved > 0);
  CHECK(table.steps.size() == 1);
}

TEST_CASE("balancing stops when most of the fleet is shedding") {
  Table table = equal_table(10);
  Loads loads{95, 95, 95, 95, 95, 95, 20, 20, 20, 20};
  CHECK(mentions(run_steps(table, 1, [&](int) { return loads; }), "shedding: 6 of 10 servers"));
  CHECK(balance(table, loads, {.max_move = 51, .max_shedding = 0.6}, {}, {}).moved > 0);
}

TEST_CASE("moves are in proportion to the deviation, outside a dead band") {
  Table table = equal_table(4);
  CHECK(balance(table, {51, 49, 50, 50}, kUsual, {}, {}).moved == 0);
  balance(table, {55, 55, 47.5, 42.5}, kUsual, {}, {});
  CHECK(table.counts() == std::vector<std::int64_t>{243, 243, 263, 275});
}

TEST_CASE("a server without a reading neither gains nor loses") {
  Table table = equal_table(4);
  CHECK(balance(table, {60, std::nullopt, 40, 50}, kUsual, {}, {}).moved > 0);
  CHECK(table.counts()[1] == 256);
  CHECK(balance(table, {90, std::nullopt, std::nullopt, std::nullopt}, kUsual, {}, {}).moved == 0);
}

TEST_CASE("later edits keep the corrections") {
  const std::vector<double> speeds{1, 1, 2};
  Table table = equal_table(3);
  run_steps(table, 20, [&](int) { return loads_at_speeds(table, speeds); });
  const Table balanced = table;
  add_servers(table, {numbered_server(4)}, clock_at(1000), {});
  CHECK(impact_of(balanced, table, clock_at(1000)).moved == 256);
  CHECK(table.counts()[2] > 360);
}

}  // namespace edgeutils::bucketctl
