#include "tests/unit/tools/bucketctl/fleets.h"
#include "tools/bucketctl/table/impact.h"
#include "tools/bucketctl/table/succession.h"

namespace edgeutils::bucketctl {

using testing::error_from;

TEST_CASE("an eleventh server takes 93 of 1,024 buckets and breaks nothing") {
  const Table before = equal_table(10);
  Table after = before;
  add_servers(after, {numbered_server(11)}, clock_at(0), {});
  const Impact impact = impact_of(before, after, clock_at(0));
  CHECK(impact.moved == 93);
  CHECK(impact.broken == 0);

  settle(after, clock_at(300));
  CHECK(impact_of(before, after, clock_at(0)).broken == doctest::Approx(93.0 / 1024));
}

TEST_CASE("weights of 1 and 10 give shares of 1 and 10") {
  CHECK(weighted_table({1, 10}, 1100).counts() == std::vector<std::int64_t>{100, 1000});
  CHECK(weighted_table({0.1, 1, 0}, 1024).counts() == std::vector<std::int64_t>{93, 931, 0});
}

TEST_CASE("the default size is a power of two with 100 buckets a server") {
  CHECK(default_bucket_count(1) == 1024);
  CHECK(default_bucket_count(10) == 1024);
  CHECK(default_bucket_count(11) == 2048);
  CHECK(default_bucket_count(500) == 65536);
}

TEST_CASE("the least recently changed buckets move first") {
  Table table = equal_table(2, 8);
  for (std::size_t i = 0; i < 8; ++i)
    table.buckets[i].changed = clock_at(100 - std::int64_t(i)).now;
  set_weights(table, {{"s2", 3}}, clock_at(1000), {});
  std::string owners;
  for (const Bucket& bucket : table.buckets) owners += std::to_string(bucket.current);
  CHECK(owners == "00111111");
}

TEST_CASE("a change that would overwrite a second slot waits for the drain time") {
  Table table = equal_table(4);
  drain_servers(table, {"s1"}, clock_at(0), {});
  const auto drain_second = [&](std::int64_t at, const Guards& guards) {
    Table copy = table;
    return error_from([&] { drain_servers(copy, {"s2"}, clock_at(at), guards); });
  };
  CHECK(drain_second(60, {}) ==
        "error: this would overwrite 86 second slots still in use; it will be safe at "
        "2025-01-01T00:05:00Z (in 4m)");
  CHECK(mentions(drain_second(299, {}), "(in 1s)"));
  CHECK(drain_second(300, {}) == "no error");
  CHECK(drain_second(60, lifting(kDrainGuard)) == "no error");
}

TEST_CASE("an add or a drain can be undone at once") {
  for (std::uint32_t servers = 2; servers < 14; ++servers) {
    CAPTURE(servers);
    const Table original = equal_table(servers);
    Table table = original;
    add_servers(table, {numbered_server(99)}, clock_at(0), {});
    const Table added = table;
    drain_servers(table, {"s99"}, clock_at(1), {});
    CHECK(impact_of(added, table, clock_at(1)).broken == 0);
    CHECK(impact_of(original, table, clock_at(1)).moved == 0);

    table = original;
    drain_servers(table, {"s2"}, clock_at(0), {});
    CHECK_NOTHROW(undrain_servers(table, {"s2"}, clock_at(1), {}));
    CHECK_NOTHROW(drain_servers(table, {"s2"}, clock_at(2), {}));
  }
}

TEST_CASE("a server is removed only when it holds no slot in use") {
  Table table = equal_table(3);
  const auto remove = [&](std::int64_t at) {
    Table copy = table;
    return error_from([&] { remove_servers(copy, {"s1"}, clock_at(at), {}); });
  };
  CHECK(mentions(remove(0), "s1 still serves 342 buckets"));
  drain_servers(table, {"s1"}, clock_at(0), {});
  CHECK(mentions(remove(10), "it will be safe to remove at 2025-01-01T00:05:00Z"));
  const Table drained = table;
  remove_servers(table, {"s1"}, clock_at(300), {});
  CHECK(table.servers.size() == 2);
  CHECK(impact_of(drained, table, clock_at(300)).moved == 0);
  CHECK(impact_of(drained, table, clock_at(300)).overdue == 342);
}

TEST_CASE("fail empties both slots and keeps the other servers' connections") {
  Table table = equal_table(4);
  drain_servers(table, {"s1"}, clock_at(0), {});
  set_weights(table, {{"s2", 0.8}}, clock_at(1), {});
  const Table before = table;
  CHECK(fail_servers(table, {"s2"}, clock_at(2)).empty());
  for (const Bucket& bucket : table.buckets) REQUIRE((bucket.current != 1 && bucket.previous != 1));
  const Impact impact = impact_of(before, table, clock_at(2));
  CHECK(impact.broken > 0.3);
  CHECK(impact.failed == impact.broken);
}

TEST_CASE("no edit produces an empty table") {
  Guards all;
  all.lift_all();
  const std::string refusal = "error: this would leave no server to take traffic";
  const auto on_pair = [&](const std::function<void(Table&)>& edit) {
    Table table = equal_table(2);
    return error_from([&] { edit(table); });
  };
  CHECK(on_pair([&](Table& t) { drain_servers(t, {"s1", "s2"}, {}, all); }) == refusal);
  CHECK(on_pair([&](Table& t) { remove_servers(t, {"s1", "s2"}, {}, all); }) == refusal);
  CHECK(on_pair([&](Table& t) { set_weights(t, {{"s1", 0}, {"s2", 0}}, {}, all); }) == refusal);
  CHECK(on_pair([&](Table& t) { fail_servers(t, {"s1", "s2"}, {}); }) == refusal);

  Table table = equal_table(2);
  drain_servers(table, {"s1"}, clock_at(0), {});
  CHECK(fail_servers(table, {"s2"}, clock_at(1)) == std::vector<std::string>{"s1"});
  CHECK(table.counts() == std::vector<std::int64_t>{1024, 0});
}

TEST_CASE("an edit that changes nothing keeps the generation") {
  const Table before = equal_table(3);
  Table table = before;
  undrain_servers(table, {"s1"}, clock_at(5), {});
  CHECK_FALSE(commit(table, before, clock_at(5)));
  drain_servers(table, {"s1"}, clock_at(5), {});
  CHECK(commit(table, before, clock_at(5)));
  CHECK(table.generation == 2);
}

TEST_CASE("the forwarder takes only a table's rightful successor") {
  const auto edited = [](const Table& from, std::int64_t at, const auto& edit) {
    Table table = from;
    edit(table, clock_at(at));
    commit(table, from, clock_at(at));
    return table;
  };
  const auto draining = [](const char* name) {
    return [=](Table& t, const Clock& c) { drain_servers(t, {name}, c, lifting(kDrainGuard)); };
  };
  const Table first = equal_table(4);
  const Table second = edited(first, 0, draining("s1"));
  const Table settled = edited(second, 300, settle);
  Table foreign = second;
  foreign.id = "other";
  struct Row {
    std::string why;
    Table loaded, next;
    std::int64_t at;
    const char* message;
  };
  const std::vector<Row> rows{
      {"the next generation", first, second, 0, "no error"},
      {"the same again", second, second, 0, "no error"},
      {"a failure", second,
       edited(second, 1, [](Table& t, const Clock& c) { fail_servers(t, {"s2"}, c); }), 1,
       "no error"},
      {"a settle in its time", second, settled, 300, "no error"},
      {"another id", first, foreign, 0, "this is table 'other', but 'test' is loaded"},
      {"an old file", second, first, 0, "generation 1 is older than the loaded generation 2"},
      {"a fork", second, edited(first, 0, draining("s2")), 0,
       "already loaded, with other contents"},
      {"a missed generation whose drain time has passed", first, settled, 300, "no error"},
      {"one whose time has not", first, settled, 299,
       "would break up to 25.0% of connections; it will be safe at 2025-01-01T00:05:00Z"},
      {"missed long ago, on a table that has just changed again", first,
       edited(settled, 900, draining("s2")), 900, "no error"},
      {"an old miss does not excuse a new cut", first,
       edited(edited(settled, 900, draining("s2")), 900,
              [](Table& t, const Clock& c) {
                settle(t, {c.now, {}});
              }),
       900, "it will be safe at 2025-01-01T00:20:00Z"},
      {"a forced edit", second, edited(second, 1, draining("s2")), 1,
       "it will be safe at 2025-01-01T00:05:00Z"},
  };
  for (const Row& row : rows) {
    const std::string message =
        error_from([&] { check_succession(row.loaded, row.next, clock_at(row.at), {}, {}); });
    CHECK_MESSAGE(mentions(message, row.message), row.why, ": ", message);
  }
}

TEST_CASE("a table with another key breaks nine in ten connections of ten servers") {
  const Table before = equal_table(10);
  Table after = before;
  after.key[0] ^= 1;
  CHECK(impact_of(before, after, {}).broken == doctest::Approx(0.9).epsilon(0.001));
}

}  // namespace edgeutils::bucketctl
