#include "tools/bucketctl/commands/status.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/io/output.h"
#include "common/report/prometheus.h"
#include "tools/bucketctl/commands/show.h"
#include "tools/bucketctl/forwarder/abi.h"
#include "tools/bucketctl/forwarder/host.h"
#include "tools/bucketctl/forwarder/loaded.h"

namespace edgeutils::bucketctl {
namespace {

struct OutcomeText {
  const char* name;
  const char* meaning;
  bool trouble = false;
};

// In the order of Outcome.
constexpr std::array<OutcomeText, kOutcomeCount> kOutcomeTexts{{
    {"not_vip", "passed: not for a VIP"},
    {"other_service", "passed: for a VIP's address, but another port or protocol"},
    {"local", "served here, straight from the client"},
    {"forwarded", "wrapped and sent to the bucket's server"},
    {"over_mtu", "wrapped, but too big for this link: raise the MTU", true},
    {"unwrapped", "served here, from another server"},
    {"second_hop", "TCP with no socket here, sent on to the previous server"},
    {"udp_onward", "UDP with no connected socket here, sent on to the current server"},
    {"kept", "served here as the previous server"},
    {"returned", "second hop with no socket here either, sent back"},
    {"stranger", "dropped: GUE from or for a server that this table lacks", true},
    {"bad_tunnel", "dropped: malformed GUE", true},
    {"unknown_vip", "dropped: GUE for a VIP that this server was not given", true},
    {"no_room", "dropped: the driver left no room to wrap the packet", true},
}};

struct Status {
  Loaded loaded;
  std::string_view mode;
  std::vector<std::uint64_t> counts{};
  std::vector<std::uint64_t> destinations{};  // By server; none if an old release loaded it.
  std::optional<Duration> since_sent{};
  std::optional<Duration> since_kept{};
  std::size_t open = 0;  // Connections here that need the second slot to be reached.
  bool ceased = false;

  [[nodiscard]] ServerIndex self() const { return loaded.table.index_of(loaded.setup.self); }
  [[nodiscard]] State state() const { return loaded.table.servers[self()].state; }
};

std::optional<Duration> time_since(const xdp::Map& seen, std::uint32_t event) {
  std::uint64_t nanoseconds = 0;
  if (!seen.lookup(&event, &nanoseconds) || nanoseconds == 0) return std::nullopt;
  return std::max(monotonic_clock() - Duration(nanoseconds), Duration::zero());
}

Status open_status(const std::string& interface) {
  const xdp::Chain chain(xdp::find_interface(interface), xdp::Chain::Access::inspect);
  const xdp::Mode mode = chain.mode().value_or(xdp::Mode::automatic);
  Status status{require_loaded(chain), xdp::mode_name(mode)};
  warn_of_offloads(chain.interface(), mode);
  return status;
}

Status read_status(const StatusOptions& options) {
  Status status = open_status(options.interface);
  const Loaded& loaded = status.loaded;
  status.counts = loaded.counters.outcomes.sum_per_cpu(0);
  if (loaded.counters.destinations) {
    status.destinations = loaded.counters.destinations->sum_per_cpu(0);
    status.destinations.resize(loaded.table.servers.size());
  }
  status.since_sent = time_since(loaded.counters.last_seen, kSeenSecondHop);
  status.since_kept = time_since(loaded.counters.last_seen, kSeenKept);
  const ServerIndex self = status.self();
  for (const Flow& flow : open_flows(loaded.setup.vips)) {
    if (loaded.table.buckets[bucket_of(loaded.table, flow)].previous == self) ++status.open;
  }
  const auto quiet = [&](std::optional<Duration> since) {
    return !since || *since >= options.quiet_for;
  };
  status.ceased = status.open == 0 && quiet(status.since_sent) && quiet(status.since_kept);
  return status;
}

std::string describe_ago(std::optional<Duration> since) {
  if (!since) return "never";
  return format_duration(std::chrono::floor<std::chrono::milliseconds>(*since)) + " ago";
}

// Empty when packets are being forwarded, or there is nothing to remark on.
std::string explain_silence(const Status& status, const std::string& interface) {
  const auto& counts = status.counts;
  if (counts[kOutcomeForwarded] + counts[kOutcomeOverMtu] > 0) return {};
  if (counts[kOutcomeLocal] > 0) return "every flow so far has hashed to this server";
  if (counts[kOutcomeOtherService] > 0)
    return "packets reach the VIP, but not on a port that --vip names";
  return fmt::format(
      "no client's packet for a VIP has arrived here: check the router's paths, --vip and "
      "'xdpgen status {}'",
      printable(interface));
}

void print_destinations(const Status& status) {
  Columns columns({{"DESTINATION"}, {"STATE"}, {"PACKETS", Align::right}});
  for (std::size_t i = 0; i < status.destinations.size(); ++i) {
    const Server& server = status.loaded.table.servers[i];
    columns.add_row({server.name, std::string(state_name(server.state)),
                     format_integer(status.destinations[i])});
  }
  if (!status.destinations.empty()) out::line(columns.render());
}

void print_status_text(const Status& status, const std::string& interface) {
  const Table& table = status.loaded.table;
  std::vector<std::string> vips;
  for (const Endpoint& vip : status.loaded.setup.vips) vips.push_back(describe_vip(vip));
  out::print("{} ({} XDP): table {}, generation {}\n", printable(interface), status.mode,
             printable(table.id), table.generation);
  out::print("{} is {}, with {} of {} buckets of {}\n\n", status.loaded.setup.self,
             state_name(status.state()),
             format_integer(static_cast<std::uint64_t>(table.counts()[status.self()])),
             format_integer(table.buckets.size()), join(vips, ", "));
  Columns columns({{"OUTCOME"}, {"PACKETS", Align::right}, {"MEANING"}});
  for (std::size_t i = 0; i < kOutcomeTexts.size(); ++i) {
    const OutcomeText& text = kOutcomeTexts.at(i);
    const Style counted = text.trouble ? Style::red : Style::plain;
    columns.add_row({text.name, format_integer(status.counts[i]), text.meaning},
                    status.counts[i] == 0 ? Style::dim : counted);
  }
  out::line(columns.render());
  print_destinations(status);
  out::write(render_lending(table, wall_clock()));
  if (const std::string why = explain_silence(status, interface); !why.empty()) {
    out::print("nothing has been forwarded: {}\n", why);
  }
  out::print("second hops {}: last sent {}, last kept {}, {} open as the previous server\n",
             status.ceased ? "have ceased" : "continue", describe_ago(status.since_sent),
             describe_ago(status.since_kept), plural(status.open, "connection"));
  if (status.ceased && status.state() == State::draining) {
    out::line(styled("the drain of " + status.loaded.setup.self + " is done", Style::green));
  }
}

void print_status_json(const Status& status, const std::string& interface) {
  const Table& table = status.loaded.table;
  JsonWriter json;
  json.begin_object().member("interface", interface).member("mode", status.mode);
  json.member("id", table.id).member("generation", table.generation);
  json.member("self", status.loaded.setup.self).member("state", state_name(status.state()));
  json.key("vips").begin_array();
  for (const Endpoint& vip : status.loaded.setup.vips) json.value(describe_vip(vip));
  json.end_array().key("packets").begin_object();
  for (std::size_t i = 0; i < kOutcomeTexts.size(); ++i) {
    json.member(kOutcomeTexts.at(i).name, status.counts[i]);
  }
  json.end_object().key("destinations").begin_object();
  for (std::size_t i = 0; i < status.destinations.size(); ++i) {
    json.member(table.servers[i].name, status.destinations[i]);
  }
  json.end_object();
  write_loans(json, table, wall_clock());
  json.key("second_hops").begin_object().member("ceased", status.ceased);
  const auto age = [&](std::string_view name, std::optional<Duration> since) {
    since ? json.member(name, to_seconds(*since)) : json.key(name).null();
  };
  age("since_sent_seconds", status.since_sent);
  age("since_kept_seconds", status.since_kept);
  out::line(json.member("open_connections", status.open).end_object().end_object().text());
}

void print_status_metrics(const Status& status, const std::string& interface) {
  out::write(metric_header("bucketctl_packets_total", "counter", "Packets by outcome"));
  for (std::size_t i = 0; i < kOutcomeTexts.size(); ++i) {
    out::write(metric_sample("bucketctl_packets_total",
                             {{"interface", interface}, {"outcome", kOutcomeTexts.at(i).name}},
                             static_cast<double>(status.counts[i])));
  }
  const auto gauge = [&](std::string_view name, std::string_view help, std::uint64_t value) {
    out::write(metric_header(name, "gauge", help));
    out::write(metric_sample(name, {{"interface", interface}}, static_cast<double>(value)));
  };
  gauge("bucketctl_generation", "Of the loaded table", status.loaded.table.generation);
  gauge("bucketctl_second_hops_open_connections", "Open here as the previous server", status.open);
  const Table& table = status.loaded.table;
  const auto sample = [&](std::string_view name, std::string_view label, const std::string& key,
                          auto value) {
    out::write(
        metric_sample(name, {{"interface", interface}, {label, key}}, static_cast<double>(value)));
  };
  out::write(metric_header("bucketctl_server_packets_total", "counter", "Packets by destination"));
  for (std::size_t i = 0; i < status.destinations.size(); ++i) {
    sample("bucketctl_server_packets_total", "server", table.servers[i].name,
           status.destinations[i]);
  }
  if (table.home.empty()) return;
  const std::vector<Loan> loans = table.loans();
  out::write(metric_header("bucketctl_lent_buckets", "gauge", "Served by another site"));
  for (const Loan& loan : loans) sample("bucketctl_lent_buckets", "site", loan.site, loan.buckets);
  const auto expired = [](const Loan& loan) { return loan.expired(wall_clock()); };
  gauge("bucketctl_expired_loans", "Loans that were not renewed",
        static_cast<std::uint64_t>(std::ranges::count_if(loans, expired)));
  gauge("bucketctl_lending_halted", "1 if load did not follow the traffic",
        table.lending.halt ? 1 : 0);
}

}  // namespace

Exit run_status(const StatusOptions& options) {
  const Status status = read_status(options);
  if (options.format == Format::text) print_status_text(status, options.interface);
  if (options.format == Format::json) print_status_json(status, options.interface);
  if (options.format == Format::prometheus) print_status_metrics(status, options.interface);
  return options.exit_code && !status.ceased ? Exit::finding : Exit::ok;
}

}  // namespace edgeutils::bucketctl
