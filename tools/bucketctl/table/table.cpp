#include "tools/bucketctl/table/table.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::size_t kMaxNameLength = 253;

void check_name(std::string_view name, std::string_view kind, const Location& where) {
  const auto allowed = [](char c) { return is_alnum(c) || c == '.' || c == '-' || c == '_'; };
  if (name.empty() || name.size() > kMaxNameLength || name.front() == '-' ||
      !std::all_of(name.begin(), name.end(), allowed)) {
    throw Error(where, fmt::format("{} is not a {} name", quote(name), kind),
                "use up to 253 letters, digits, '.', '_' and '-'");
  }
}

}  // namespace

std::string_view state_name(State state) {
  if (state == State::active) return "active";
  return state == State::draining ? "draining" : "failed";
}

std::optional<ServerIndex> Table::find(std::string_view name) const {
  for (std::size_t i = 0; i < servers.size(); ++i) {
    if (servers[i].name == name) return static_cast<ServerIndex>(i);
  }
  return std::nullopt;
}

ServerIndex Table::index_of(std::string_view name) const {
  if (const auto index = find(name)) return *index;
  std::vector<std::string> names;
  names.reserve(servers.size());
  for (const Server& server : servers) names.push_back(server.name);
  const bool listable = names.size() <= 20 || !nearest_name(name, names).empty();
  throw Error({}, fmt::format("the table has no server {}", quote(name)),
              listable ? suggest(name, names) : "'bucketctl show' lists the servers");
}

std::vector<std::int64_t> Table::counts() const {
  std::vector<std::int64_t> result(servers.size());
  for (const Bucket& bucket : buckets) ++result[bucket.current];
  return result;
}

std::vector<double> Table::quotas(const std::vector<std::int64_t>& lent) const {
  std::vector<double> result(servers.size());
  auto at_home = static_cast<double>(buckets.size());
  double weights = 0;
  for (std::size_t i = 0; i < servers.size(); ++i) {
    if (!servers[i].is_home() && servers[i].can_serve()) result[i] = static_cast<double>(lent[i]);
    at_home -= result[i];
    weights += servers[i].effective_weight();
  }
  for (std::size_t i = 0; i < servers.size() && weights > 0; ++i) {
    result[i] += servers[i].effective_weight() * at_home / weights;
  }
  return result;
}

std::vector<Loan> Table::loans() const {
  const std::vector<std::int64_t> held = counts();
  std::map<std::string, std::int64_t> by_site;
  for (std::size_t i = 0; i < servers.size(); ++i) {
    if (!servers[i].is_home() && held[i] > 0) by_site[servers[i].site] += held[i];
  }
  std::vector<Loan> result;
  for (const auto& [site, count] : by_site) {
    const auto end = lending.expires.find(site);
    result.push_back({site, count, end == lending.expires.end() ? Timestamp{} : end->second});
  }
  return result;
}

void check_site_name(std::string_view name, const Location& where) {
  check_name(name, "site", where);
}

void check_new_server(const std::vector<Server>& others, const Server& server,
                      const Location& where) {
  check_name(server.name, "server", where);
  if (!server.is_home()) check_site_name(server.site, where);
  if (!(server.weight >= 0 && server.weight <= kMaxWeight)) {
    throw Error(where, fmt::format("the weight of {} is out of range", server.name),
                "use a number from 0 to 1000000");
  }
  if (others.size() >= kMaxServers) {
    throw Error(where, fmt::format("a table holds at most {} servers", kMaxServers),
                "remove a server, or split the fleet over several tables");
  }
  if (!others.empty() && others.front().address.is_v6 != server.address.is_v6) {
    throw Error(where,
                fmt::format("{} and {} have addresses of different families", server.name,
                            others.front().name),
                "give all servers IPv4 addresses or all IPv6; either carries both kinds of VIP");
  }
  for (const Server& other : others) {
    if (other.name == server.name) {
      throw Error(where, fmt::format("there is already a server {}", server.name),
                  other.state == State::active ? "give each server its own name"
                                               : "'bucketctl undrain' brings it back");
    }
    if (other.address == server.address) {
      throw Error(
          where,
          fmt::format("{} is already the address of {}", to_string(server.address), other.name),
          "give each server its own address");
    }
  }
}

std::string describe_wait(Timestamp until, Timestamp now) {
  using std::chrono::seconds;
  return fmt::format("at {} (in {})", format_timestamp(std::chrono::ceil<seconds>(until)),
                     format_duration(std::chrono::ceil<seconds>(until - now)));
}

}  // namespace edgeutils::bucketctl
