#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "common/base/text.h"
#include "common/document/stream.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

using document::Type;
using document::Value;

constexpr std::uint64_t kMaxGeneration = std::uint64_t{1} << 53U;  // What jq keeps exact.
constexpr double kMaxTrim = 1e18;

Value other_fields(const Value& object, const std::vector<std::string_view>& known) {
  Value others;
  for (const document::Member& member : object.members()) {
    if (std::find(known.begin(), known.end(), member.name()) == known.end()) others.append(member);
  }
  return others;
}

class TableReader {
 public:
  explicit TableReader(const std::string& file) : file_(file) {}

  Table read(const Value& root) && {
    if (root.find("servers") == nullptr || root.find("current") == nullptr) {
      throw Error(where(root), "this is not a bucket table", "make one with 'bucketctl init'");
    }
    table_.id = field(root, "id", Type::string).text();
    table_.generation = whole(field(root, "generation", Type::number), kMaxGeneration);
    table_.updated = time(field(root, "updated", Type::string));
    read_key(field(root, "key", Type::string));
    const double seconds =
        number(field(root, "drain_seconds", Type::number), 0, to_seconds(kMaxDrainTime));
    table_.drain_time = std::chrono::milliseconds(std::llround(seconds * 1000));
    if (const Value* format = root.find("format"); format != nullptr && format->as_number() > 1) {
      table_.home = site(field(root, "home", Type::string));
    }
    for (const Value& server : field(root, "servers", Type::array).items()) read_server(server);
    read_buckets(root);
    table_.steps = read_steps(root, "servers");
    std::vector<std::string_view> known{"format",  "id",      "generation",   "updated",  "key",
                                        "servers", "buckets", "current",      "previous", "changed",
                                        "times",   "steps",   "drain_seconds"};
    if (!table_.home.empty()) {
      if (root.find("lending") != nullptr) read_lending(field(root, "lending", Type::object));
      known.insert(known.end(), {"home", "lending"});
    }
    table_.unknown_fields = other_fields(root, known);
    return std::move(table_);
  }

 private:
  [[nodiscard]] Location where(const Value& value) const { return document::where(file_, value); }

  [[noreturn]] void fail(const Value& value, const std::string& cause) const {
    throw Error(where(value), cause,
                "see bucketctl-table(5); 'bucketctl dump IFACE' prints the table that is loaded");
  }

  [[nodiscard]] const Value& field(const Value& object, std::string_view name, Type type) const {
    const Value* value = object.find(name);
    if (value == nullptr) fail(object, fmt::format("\"{}\" is missing", name));
    if (value->type() != type) {
      fail(*value, fmt::format("\"{}\" must be {}", name, document::describe(type)));
    }
    return *value;
  }

  [[nodiscard]] std::uint64_t whole(const Value& value, std::uint64_t most) const {
    const auto result = value.as_unsigned();
    if (!result || *result > most) fail(value, fmt::format("expected a number from 0 to {}", most));
    return *result;
  }

  [[nodiscard]] double number(const Value& value, double least, double most) const {
    const double result = value.as_number();
    if (!value.is_number() || !(result >= least && result <= most)) {
      fail(value, fmt::format("expected a number from {} to {}", least, most));
    }
    return result;
  }

  [[nodiscard]] Timestamp time(const Value& value) const {
    const auto result = from_iso8601(value.text());
    if (!result || *result > kLatestTime)
      fail(value, "expected a time such as 2025-01-01T00:00:00Z");
    return std::chrono::floor<std::chrono::milliseconds>(*result);
  }

  void read_key(const Value& value) {
    const std::string_view hex = value.text();
    if (hex.size() != 32 ||
        std::any_of(hex.begin(), hex.end(), [](char c) { return hex_value(c) < 0; })) {
      fail(value, "\"key\" must be 32 hexadecimal digits");
    }
    for (std::size_t byte = 0; byte < 16; ++byte) {
      const int bits = hex_value(hex[2 * byte]) * 16 + hex_value(hex[2 * byte + 1]);
      table_.key.at(byte / 8) |= static_cast<std::uint64_t>(bits) << (8 * (byte % 8));
    }
  }

  [[nodiscard]] State state(const Value& value) const {
    for (const State candidate : {State::active, State::draining, State::failed}) {
      if (value.text() == state_name(candidate)) return candidate;
    }
    fail(value, R"("state" must be "active", "draining" or "failed")");
  }

  [[nodiscard]] std::string site(const Value& value) const {
    check_site_name(value.text(), where(value));
    return std::string(value.text());
  }

  void read_server(const Value& value) {
    const Value& spelt = field(value, "address", Type::string);
    const auto address = to_address(spelt.text());
    if (!address) fail(spelt, fmt::format("{} is not an IP address", quote(spelt.text())));
    Server server{std::string(field(value, "name", Type::string).text()), *address};
    server.weight = number(field(value, "weight", Type::number), 0, kMaxWeight);
    if (const Value* trim = value.find("trim")) server.trim = number(*trim, 1 / kMaxTrim, kMaxTrim);
    server.state = state(field(value, "state", Type::string));
    if (const Value* recovery = value.find("recovery")) {
      // A release that knows no health checks keeps this field when it changes the state.
      const double share = number(*recovery, 0, 1);
      if (server.state == (share == 0 ? State::failed : State::active)) server.recovery = share;
    }
    std::vector<std::string_view> known{"name", "address", "weight", "trim", "state", "recovery"};
    if (!table_.home.empty()) {
      server.site = site(field(value, "site", Type::string));
      if (server.site == table_.home) server.site.clear();
      known.emplace_back("site");
    }
    server.unknown_fields = other_fields(value, known);
    check_new_server(table_.servers, server, where(value));
    table_.servers.push_back(std::move(server));
  }

  [[nodiscard]] std::span<const Value> column(const Value& root, std::string_view name) const {
    const Value& array = field(root, name, Type::array);
    if (array.size() != table_.buckets.size()) {
      fail(array, fmt::format("\"{}\" has {} entries for {}", name, array.size(),
                              plural(table_.buckets.size(), "bucket")));
    }
    return array.items();
  }

  void read_buckets(const Value& root) {
    table_.buckets.resize(whole(field(root, "buckets", Type::number), kMaxBuckets));
    std::vector<Timestamp> times;
    for (const Value& item : field(root, "times", Type::array).items()) times.push_back(time(item));
    if (table_.buckets.empty() || table_.servers.empty() || times.empty()) {
      fail(root, "the table is empty");
    }
    const auto current = column(root, "current");
    const auto previous = column(root, "previous");
    const auto changed = column(root, "changed");
    for (std::size_t i = 0; i < table_.buckets.size(); ++i) {
      table_.buckets[i] = read_slots(i, current[i], previous[i]);
      table_.buckets[i].changed = times[whole(changed[i], times.size() - 1)];
    }
  }

  [[nodiscard]] Bucket read_slots(std::size_t index, const Value& current,
                                  const Value& previous) const {
    Bucket bucket{static_cast<ServerIndex>(whole(current, table_.servers.size() - 1))};
    const Server& first = table_.servers[bucket.current];
    if (first.state != State::active) {
      fail(current, fmt::format("bucket {} sends new connections to {}, which is {}", index,
                                first.name, state_name(first.state)));
    }
    if (previous.is_null()) return bucket;
    bucket.previous = static_cast<ServerIndex>(whole(previous, table_.servers.size() - 1));
    const Server& second = table_.servers[bucket.previous];
    if (&second == &first)
      fail(previous, fmt::format("bucket {} names {} twice", index, first.name));
    if (second.state == State::failed) {
      fail(previous, fmt::format("bucket {} names {}, which has failed", index, second.name));
    }
    return bucket;
  }

  [[nodiscard]] Step read_step(const Value& value, std::string_view members) const {
    Step step{time(field(value, "time", Type::string)), {}};
    const auto most = static_cast<double>(kMaxBuckets);
    for (const document::Member& member : field(value, members, Type::object).members()) {
      const auto items = member.value.items();
      if (items.size() != 3) fail(member.value, "expected [BUCKETS, LOAD, MOVED]");
      step.servers[std::string(member.name())] = {std::llround(number(items[0], 0, most)),
                                                  number(items[1], 0, HUGE_VAL),
                                                  std::llround(number(items[2], -most, most))};
    }
    return step;
  }

  [[nodiscard]] std::vector<Step> read_steps(const Value& parent, std::string_view members) const {
    std::vector<Step> steps;
    if (parent.find("steps") == nullptr) return steps;
    for (const Value& step : field(parent, "steps", Type::array).items()) {
      steps.push_back(read_step(step, members));
    }
    return steps;
  }

  void read_lending(const Value& value) {
    Lending& lending = table_.lending;
    for (const document::Member& loan : field(value, "expires", Type::object).members()) {
      lending.expires[std::string(loan.name())] = time(loan.value);
    }
    lending.steps = read_steps(value, "sites");
    if (const Value* halt = value.find("halt")) {
      lending.halt = {time(field(*halt, "time", Type::string)),
                      std::string(field(*halt, "cause", Type::string).text())};
    }
  }

  const std::string& file_;
  Table table_;
};

}  // namespace

Table table_from_json(const Value& root, const std::string& file) {
  return TableReader(file).read(root);
}

Table read_table(const std::string& path) {
  const document::Document source = document::read_document(path, kTableFormat);
  return table_from_json(source.root, source.file);
}

}  // namespace edgeutils::bucketctl
