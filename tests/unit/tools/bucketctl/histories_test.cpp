// Random histories of edits, checked against a model of the connections that live through them.
#include <algorithm>
#include <cmath>
#include <random>

#include "common/document/parse.h"
#include "tests/unit/tools/bucketctl/fleets.h"
#include "tools/bucketctl/balance/balance.h"
#include "tools/bucketctl/table/impact.h"
#include "tools/bucketctl/table/succession.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

enum class Edit : std::uint8_t {
  add,
  drain,
  undrain,
  remove,
  weight,
  fail,
  settle,
  balance,
  count
};

// The fewest moves to any table whose counts are all within one of their quotas, worked out from
// the counts alone: what must leave, or what must arrive, whichever is more.
std::int64_t fewest_moves(const Table& before, const Table& after) {
  const std::vector<std::int64_t> had = before.counts();
  const std::vector<double> quotas = after.quotas();
  auto must_leave = static_cast<std::int64_t>(before.buckets.size());
  std::int64_t must_arrive = 0;
  for (std::size_t i = 0; i < quotas.size(); ++i) {
    const auto old = before.find(after.servers[i].name);
    const std::int64_t count = old ? had[*old] : 0;
    must_leave -= std::min(count, static_cast<std::int64_t>(std::ceil(quotas[i] - 1e-5)));
    must_arrive += std::max<std::int64_t>(static_cast<std::int64_t>(quotas[i] + 1e-5) - count, 0);
  }
  return std::max(must_leave, must_arrive);
}

class History {
 public:
  explicit History(std::uint64_t seed) : random_(seed) {
    std::vector<double> weights(2 + pick(8));
    for (double& weight : weights) weight = static_cast<double>(1 + pick(10));
    table_ = weighted_table(weights, pick(2) == 0 ? 128 : 100 + pick(60));
    last_opened_.resize(table_.buckets.size());
  }

  // False if the edit was refused.
  bool step() {
    constexpr std::array<std::int64_t, 5> kPauses{0, 1, 100, 299, 300};
    seconds_ += kPauses.at(pick(kPauses.size()));
    for (std::size_t i = 0; i < table_.buckets.size(); ++i) {
      last_opened_[i][table_.servers[table_.buckets[i].current].name] = seconds_;
    }
    const auto edit = static_cast<Edit>(pick(static_cast<std::size_t>(Edit::count)));
    const std::string name = table_.servers[pick(table_.servers.size())].name;
    const std::uint64_t detail = random_();
    Table next = table_;
    try {
      apply(next, edit, name, detail);
    } catch (const Refusal& refusal) {
      REQUIRE((edit != Edit::fail || mentions(refusal.cause(), "no server")));
      return false;
    }
    Table again = table_;
    apply(again, edit, name, detail);
    REQUIRE((again == next));
    commit(next, table_, clock_at(seconds_));
    if (edit == Edit::fail) {
      for (auto& opened : last_opened_) opened.erase(name);
    }
    check_connections(next);
    check_shares(next, edit);
    REQUIRE_NOTHROW(check_succession(table_, next, clock_at(seconds_), {}, {}));
    table_ = next;
    return true;
  }

  [[nodiscard]] const Table& table() const { return table_; }

 private:
  std::size_t pick(std::size_t choices) { return random_() % choices; }

  void apply(Table& table, Edit edit, const std::string& name, std::uint64_t detail) const {
    const Clock clock = clock_at(seconds_);
    const auto weight = static_cast<double>(detail % 21) / 2;
    const auto fresh = static_cast<std::uint32_t>(100 + table.generation);
    switch (edit) {
      case Edit::add: return add_servers(table, {numbered_server(fresh, weight)}, clock, {});
      case Edit::drain: return drain_servers(table, {name}, clock, {});
      case Edit::undrain: return undrain_servers(table, {name}, clock, {});
      case Edit::remove: return remove_servers(table, {name}, clock, {});
      case Edit::weight: return set_weights(table, {{name, weight}}, clock, {});
      case Edit::fail: return void(fail_servers(table, {name}, clock));
      case Edit::settle: return settle(table, clock);
      default: break;
    }
    Loads loads;
    for (std::size_t i = 0; i < table.servers.size(); ++i)
      loads.emplace_back(40 + (detail >> i) % 20);
    balance(table, loads, {.max_move = 10}, clock, {});
  }

  void check_connections(const Table& next) const {
    std::size_t broken = 0;
    for (std::size_t i = 0; i < next.buckets.size(); ++i) {
      const Bucket& bucket = next.buckets[i];
      for (const auto& [server, opened] : last_opened_[i]) {
        const bool reached =
            next.servers[bucket.current].name == server ||
            (bucket.previous != kNobody && next.servers[bucket.previous].name == server);
        if (seconds_ - opened < 300 && !reached) ++broken;
      }
    }
    REQUIRE(broken == 0);
  }

  void check_shares(const Table& next, Edit edit) const {
    if (edit == Edit::settle || edit == Edit::balance) return;
    const std::vector<std::int64_t> counts = next.counts();
    const std::vector<double> quotas = next.quotas();
    // These two skip a move that rounding asks of a healthy server if it would break connections.
    const bool exact = edit != Edit::fail && edit != Edit::remove;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      REQUIRE(std::abs(static_cast<double>(counts[i]) - quotas[i]) < (exact ? 1 : 2));
    }
    const auto moved = static_cast<std::int64_t>(impact_of(table_, next, clock_at(seconds_)).moved);
    REQUIRE((exact ? moved == fewest_moves(table_, next) : moved <= fewest_moves(table_, next)));
  }

  std::mt19937_64 random_;
  Table table_;
  std::int64_t seconds_ = 0;
  std::vector<std::map<std::string, std::int64_t>> last_opened_;  // By bucket and server.
};

}  // namespace

TEST_CASE("any history keeps shares exact, moves minimal and young connections alive") {
  std::size_t accepted = 0;
  std::size_t refused = 0;
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    CAPTURE(seed);
    History history(seed);
    for (int step = 0; step < 30; ++step) ++(history.step() ? accepted : refused);
    const std::string stored = table_to_json(history.table());
    REQUIRE((table_from_json(document::parse_json(stored), "t.json") == history.table()));
  }
  CHECK(accepted > 1200);
  CHECK(refused > 200);
}

}  // namespace edgeutils::bucketctl
