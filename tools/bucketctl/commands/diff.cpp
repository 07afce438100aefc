#include "tools/bucketctl/commands/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "tools/bucketctl/table/flow_reader.h"
#include "tools/bucketctl/table/impact.h"

namespace edgeutils::bucketctl {
namespace {

struct ServerChange {
  std::string name;
  std::string_view state;
  std::int64_t before = 0;
  std::int64_t after = 0;
};

struct Difference {
  Clock clock;
  Impact impact;
  double load_moved = 0;
  std::vector<ServerChange> servers;
  std::optional<std::size_t> flows;
  FlowImpact on_flows;

  [[nodiscard]] double flows_broken() const {
    return static_cast<double>(on_flows.broken) /
           static_cast<double>(std::max<std::size_t>(*flows, 1));
  }
};

std::vector<ServerChange> changed_servers(const Table& before, const Table& after) {
  const std::vector<std::int64_t> had = before.counts();
  const std::vector<std::int64_t> has = after.counts();
  const std::vector<ServerIndex> origins = match_servers(after, before);
  const std::vector<ServerIndex> fates = match_servers(before, after);
  std::vector<ServerChange> changes;
  for (std::size_t i = 0; i < has.size(); ++i) {
    const Server& server = after.servers[i];
    if (origins[i] == kNobody) {
      changes.push_back({server.name, "added", 0, has[i]});
    } else if (had[origins[i]] != has[i] || before.servers[origins[i]].state != server.state) {
      changes.push_back({server.name, state_name(server.state), had[origins[i]], has[i]});
    }
  }
  for (std::size_t i = 0; i < had.size(); ++i) {
    if (fates[i] == kNobody) changes.push_back({before.servers[i].name, "removed", had[i], 0});
  }
  return changes;
}

void print_difference_json(const Difference& difference, std::size_t buckets) {
  const Impact& impact = difference.impact;
  JsonWriter json;
  json.begin_object().member("buckets", buckets).member("moved", impact.moved);
  json.member("load_moved", difference.load_moved).member("broken", impact.broken);
  json.member("broken_on_failed", impact.failed).member("overdue", impact.overdue);
  if (impact.safe_at) json.member("safe_at", format_timestamp(*impact.safe_at, 3));
  if (difference.flows) {
    json.key("flows").begin_object().member("count", *difference.flows);
    json.member("moved_count", difference.on_flows.moved);
    json.member("broken_count", difference.on_flows.broken);
    json.member("broken", difference.flows_broken()).end_object();
  }
  json.key("servers").begin_array();
  for (const ServerChange& change : difference.servers) {
    json.begin_object().member("name", change.name).member("state", change.state);
    json.member("before", change.before).member("after", change.after).end_object();
  }
  out::line(json.end_array().end_object().text());
}

std::string describe_breakage(const Impact& impact, const Clock& clock) {
  if (impact.broken == 0) {
    return impact.overdue == 0 ? styled("no connection breaks", Style::green)
                               : "no connection younger than the drain time breaks";
  }
  std::string text = fmt::format("up to {} of connections break", format_share(impact.broken));
  if (impact.failed == impact.broken) text += ", all of them on failed servers";
  if (impact.safe_at) text += "; it will be safe " + describe_wait(*impact.safe_at, clock.now);
  return styled(text, Style::red);
}

void print_difference_text(const Difference& difference, std::size_t buckets) {
  Columns columns({{"SERVER"},
                   {"STATE"},
                   {"BEFORE", Align::right},
                   {"AFTER", Align::right},
                   {"CHANGE", Align::right}});
  for (const ServerChange& change : difference.servers) {
    columns.add_row({change.name, std::string(change.state), std::to_string(change.before),
                     std::to_string(change.after),
                     fmt::format("{:+}", change.after - change.before)});
  }
  if (!difference.servers.empty()) out::line(columns.render());
  const Impact& impact = difference.impact;
  out::print("{} of {} buckets move, with {} of the load\n", format_integer(impact.moved),
             format_integer(buckets), format_share(difference.load_moved));
  out::line(describe_breakage(impact, difference.clock));
  if (impact.overdue > 0) {
    out::print("connections that have outlived the drain time ({}) lose their server in {}\n",
               format_duration(difference.clock.drain_time), plural(impact.overdue, "bucket"));
  }
  if (!difference.flows) return;
  out::print("of {}, {} are in buckets that move and {} break ({})\n",
             plural(*difference.flows, "real flow"), format_integer(difference.on_flows.moved),
             format_integer(difference.on_flows.broken), format_share(difference.flows_broken()));
}

}  // namespace

Exit run_diff(const DiffOptions& options) {
  require_one_standard_input({options.before, options.after, options.flows.path.value_or("")});
  if (!options.flows.path && (options.self || !options.flows.vips.empty())) {
    throw Error({}, "--self and --vip describe flows, and none were given", "add --flows FILE");
  }
  const Table before = open_table(options.before);
  const Table after = open_table(options.after);
  Difference difference;
  difference.clock = options.clock.for_table(before, std::max(before.updated, after.updated));
  difference.impact = impact_of(before, after, difference.clock);
  difference.load_moved =
      static_cast<double>(difference.impact.moved) / static_cast<double>(before.buckets.size());
  difference.servers = changed_servers(before, after);
  if (difference.impact.rehashed) {
    warn({}, "the tables have different keys or sizes, so every flow is hashed afresh",
         "the figures are expected values; edit a table to keep its connections");
  }
  if (options.flows.path) {
    const std::vector<Flow> flows = read_flows(*options.flows.path, options.flows.vips);
    const auto holder = options.self ? std::optional(before.index_of(*options.self)) : std::nullopt;
    difference.flows = flows.size();
    difference.on_flows = impact_on(flows, holder, before, after, difference.clock);
  }
  const auto print = options.format == Format::json ? print_difference_json : print_difference_text;
  print(difference, before.buckets.size());
  const bool breaks =
      difference.flows ? difference.on_flows.broken > 0 : difference.impact.broken > 0;
  return options.exit_code && breaks ? Exit::finding : Exit::ok;
}

}  // namespace edgeutils::bucketctl
