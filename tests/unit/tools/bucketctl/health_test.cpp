#include <set>

#include "common/document/parse.h"
#include "tests/unit/tools/bucketctl/fleets.h"
#include "tools/bucketctl/health/monitor.h"
#include "tools/bucketctl/table/impact.h"
#include "tools/bucketctl/table/succession.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

constexpr HealthSettings kUsualHealth{.ramp = std::chrono::seconds(15)};

// A fleet whose servers are all probed once a second.
struct ProbedFleet {
  explicit ProbedFleet(std::size_t servers) : table(equal_table(servers)) {}

  void run(int rounds, const std::set<std::string>& dead = {}) {
    for (int round = 0; round < rounds; ++round) {
      const Clock clock = clock_at(++seconds);
      monitor.watch(table, clock.now);
      for (const Server& server : table.servers) {
        monitor.record(server.name, dead.contains(server.name) ? "refused" : "");
      }
      const Table before = table;
      last = monitor.decide(table, clock.now);
      monitor.apply(last, table, clock);
      commit(table, before, clock);
      REQUIRE_NOTHROW(check_succession(before, table, clock, {}, {}));
    }
  }

  int rounds_until_active(std::size_t server) {
    int rounds = 0;
    for (; table.servers[server].state != State::active && rounds < 1000; ++rounds) run(1);
    return rounds;
  }

  Table table;
  HealthMonitor monitor{kUsualHealth};
  HealthChanges last;
  std::int64_t seconds = 0;
};

}  // namespace

TEST_CASE("a server goes after three failures in a row, and returns in four steps") {
  ProbedFleet fleet(4);
  fleet.run(2, {"s2"});
  CHECK(fleet.monitor.is_deciding());
  fleet.run(1);
  fleet.run(2, {"s2"});
  CHECK(fleet.table.generation == 1);
  fleet.run(1, {"s2"});
  CHECK(fleet.table.counts()[1] == 0);
  CHECK(fleet.rounds_until_active(1) == 5);
  std::vector<std::int64_t> shares;
  for (int step = 0; step < 4; ++step, fleet.run(5)) shares.push_back(fleet.table.counts()[1]);
  CHECK(shares == std::vector<std::int64_t>{78, 146, 204, 256});
  CHECK_FALSE(fleet.table.servers[1].recovery);
}

TEST_CASE("each relapse doubles the wait, and a long time of health forgives it") {
  ProbedFleet fleet(4);
  for (const int wait : {5, 10, 20, 40}) {
    fleet.run(3, {"s1"});
    CHECK(fleet.rounds_until_active(0) == wait);
  }
  fleet.run(400);
  fleet.run(3, {"s1"});
  CHECK(fleet.rounds_until_active(0) == 5);
}

TEST_CASE("servers whose state a person set are left alone") {
  ProbedFleet fleet(6);
  fleet.run(3, {"s3"});
  drain_servers(fleet.table, {"s1", "s3"}, clock_at(3), {});
  fail_servers(fleet.table, {"s2"}, clock_at(3));
  const Table edited = fleet.table;
  fleet.run(10, {"s1"});
  fleet.run(30);
  CHECK((fleet.table == edited));
}

TEST_CASE("when most servers look dead the check is suspected, and nobody more is failed") {
  ProbedFleet fleet(5);
  fleet.run(3, {"s1"});
  fleet.run(2, {"s1", "s2"});
  fleet.run(10, {"s1", "s2", "s3", "s4", "s5"});
  CHECK(fleet.table.generation == 2);
  CHECK(mentions(fleet.last.distrust.value_or(""), "5 of 5 servers look dead"));
  fleet.run(1, {"s1", "s2"});
  CHECK(fleet.table.servers[1].state == State::failed);
}

TEST_CASE("the last server is never failed, so a drained one is never called up") {
  ProbedFleet fleet(2);
  fleet.monitor = HealthMonitor({.max_failed = 1});
  drain_servers(fleet.table, {"s2"}, clock_at(0), {});
  fleet.run(5, {"s1"});
  CHECK(fleet.table.counts()[0] == 1024);
  CHECK(fleet.last.distrust);
}

TEST_CASE("a restarted check finishes a recovery from the stored table") {
  for (const int stop_after : {0, 7}) {
    ProbedFleet fleet(3);
    fleet.run(3, {"s3"});
    fleet.run(stop_after);
    fleet.table = table_from_json(document::parse_json(table_to_json(fleet.table)), "t");
    fleet.monitor = HealthMonitor(kUsualHealth);
    fleet.run(30);
    CHECK(fleet.table.counts()[2] == 341);
  }
}

TEST_CASE("a returning server waits for second slots that are in use") {
  ProbedFleet fleet(3);
  fleet.run(3, {"s3"});
  drain_servers(fleet.table, {"s1"}, clock_at(3), {});
  add_servers(fleet.table, {numbered_server(4)}, clock_at(3), {});
  fleet.run(60);
  CHECK(fleet.table.servers[2].recovery == 1);
  CHECK(fleet.table.counts()[2] < 100);
  fleet.run(260);
  CHECK(fleet.table.counts()[2] == 341);
  CHECK_FALSE(fleet.table.servers[2].recovery);
}

}  // namespace edgeutils::bucketctl
