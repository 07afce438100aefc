#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "common/base/json_writer.h"
#include "common/document/json.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

std::string stored_time(Timestamp time) {
  return format_timestamp(time, time == std::chrono::floor<std::chrono::seconds>(time) ? 0 : 3);
}

void write_unknown(JsonWriter& json, const document::Value& fields) {
  for (const document::Member& member : fields.members()) {
    json.key(member.name()).raw(document::to_json(member.value));
  }
}

void write_servers(JsonWriter& json, const Table& table) {
  json.key("servers").begin_array();
  for (const Server& server : table.servers) {
    json.begin_object().member("name", server.name).member("address", to_string(server.address));
    json.key("weight").raw(fmt::format("{}", server.weight));
    if (server.trim != 1) json.key("trim").raw(fmt::format("{}", server.trim));
    json.member("state", state_name(server.state));
    if (server.recovery) json.member("recovery", *server.recovery);
    if (!table.home.empty()) json.member("site", table.site_of(server));
    write_unknown(json, server.unknown_fields);
    json.end_object();
  }
  json.end_array();
}

// `entry` gives each bucket's number, or nothing for null.
template <typename Entry>
std::string column_json(const std::vector<Bucket>& buckets, Entry entry) {
  constexpr std::size_t kWidest = sizeof("1048575,") - 1;
  std::string text(buckets.size() * kWidest + 1, '[');
  char* next = text.data() + 1;
  for (const Bucket& bucket : buckets) {
    const std::optional<std::size_t> number = entry(bucket);
    next = number ? std::to_chars(next, next + kWidest, *number).ptr : std::copy_n("null", 4, next);
    *next++ = ',';
  }
  text.resize(static_cast<std::size_t>(next - text.data()));
  text.back() = ']';
  return text;
}

std::vector<Timestamp> distinct_times(const std::vector<Bucket>& buckets) {
  std::set<Timestamp> times;
  for (const Bucket& bucket : buckets) times.insert(bucket.changed);
  return {times.begin(), times.end()};
}

void write_buckets(JsonWriter& json, const std::vector<Bucket>& buckets) {
  const std::vector<Timestamp> times = distinct_times(buckets);
  const auto current = [](const Bucket& bucket) { return bucket.current; };
  const auto previous = [](const Bucket& bucket) {
    return bucket.previous == kNobody ? std::nullopt : std::optional<std::size_t>(bucket.previous);
  };
  const auto changed = [&](const Bucket& bucket) {
    const auto found = std::lower_bound(times.begin(), times.end(), bucket.changed);
    return static_cast<std::size_t>(found - times.begin());
  };
  json.member("buckets", buckets.size());
  json.key("current").raw(column_json(buckets, current));
  json.key("previous").raw(column_json(buckets, previous));
  json.key("changed").raw(column_json(buckets, changed));
  json.key("times").begin_array();
  for (const Timestamp time : times) json.value(stored_time(time));
  json.end_array();
}

void write_steps(JsonWriter& json, const std::vector<Step>& steps, std::string_view members) {
  json.key("steps").begin_array();
  for (const Step& step : steps) {
    json.begin_object().member("time", stored_time(step.time)).key(members).begin_object();
    for (const auto& [name, seen] : step.servers) {
      json.key(name).raw(fmt::format("[{},{},{}]", seen.buckets, seen.load, seen.moved));
    }
    json.end_object().end_object();
  }
  json.end_array();
}

void write_lending(JsonWriter& json, const Lending& lending) {
  json.key("lending").begin_object().key("expires").begin_object();
  for (const auto& [site, time] : lending.expires) json.member(site, stored_time(time));
  json.end_object();
  write_steps(json, lending.steps, "sites");
  if (lending.halt) {
    json.key("halt").begin_object().member("time", stored_time(lending.halt->time));
    json.member("cause", lending.halt->cause).end_object();
  }
  json.end_object();
}

}  // namespace

std::string table_to_json(const Table& table) {
  JsonWriter json;
  json.begin_object()
      .member("format", table.home.empty() ? 1 : kTableFormat)
      .member("id", table.id);
  json.member("generation", table.generation).member("updated", stored_time(table.updated));
  json.member("key", fmt::format("{:016x}{:016x}", __builtin_bswap64(table.key[0]),
                                 __builtin_bswap64(table.key[1])));
  json.key("drain_seconds").raw(fmt::format("{}", to_seconds(table.drain_time)));
  if (!table.home.empty()) json.member("home", table.home);
  write_unknown(json, table.unknown_fields);
  write_servers(json, table);
  write_buckets(json, table.buckets);
  if (!table.steps.empty()) write_steps(json, table.steps, "servers");
  if (table.lending != Lending{}) write_lending(json, table.lending);
  return json.end_object().text();
}

}  // namespace edgeutils::bucketctl
