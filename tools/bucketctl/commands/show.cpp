#include "tools/bucketctl/commands/show.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/document/stream.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/report/chart.h"
#include "tools/bucketctl/table/flow_reader.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::size_t kBarWidth = 24;

struct Standing {
  std::size_t buckets = 0;
  std::size_t second_slots = 0;
  std::size_t in_use = 0;
  Timestamp free_at{};
};

std::vector<Standing> standings_of(const Table& table, const Clock& clock) {
  std::vector<Standing> standings(table.servers.size());
  for (const Bucket& bucket : table.buckets) {
    ++standings[bucket.current].buckets;
    if (bucket.previous == kNobody) continue;
    Standing& standing = standings[bucket.previous];
    ++standing.second_slots;
    if (clock.in_use(bucket)) ++standing.in_use;
    standing.free_at = std::max(standing.free_at, clock.free_at(bucket));
  }
  return standings;
}

double share_of(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string describe_second_slots(const Standing& standing, const Clock& clock) {
  if (standing.in_use == 0) {
    return standing.second_slots == 0 ? "-" : fmt::format("{} to settle", standing.second_slots);
  }
  const auto left = std::chrono::ceil<std::chrono::seconds>(standing.free_at - clock.now);
  return fmt::format("{} for {}", standing.in_use, format_duration(left));
}

std::string summary_json(const Table& table, const Clock& clock) {
  const std::vector<Standing> standings = standings_of(table, clock);
  JsonWriter json;
  json.begin_object().member("id", table.id).member("generation", table.generation);
  json.member("buckets", table.buckets.size()).key("servers").begin_array();
  for (std::size_t i = 0; i < standings.size(); ++i) {
    const Server& server = table.servers[i];
    json.begin_object().member("name", server.name).member("address", to_string(server.address));
    json.member("state", state_name(server.state)).member("weight", server.weight);
    json.member("trim", server.trim).member("buckets", standings[i].buckets);
    json.member("share", share_of(standings[i].buckets, table.buckets.size()));
    json.member("second_slots", standings[i].second_slots);
    json.member("second_slots_in_use", standings[i].in_use);
    if (standings[i].in_use > 0) json.member("free_at", format_timestamp(standings[i].free_at, 3));
    json.end_object();
  }
  return json.end_array().end_object().text();
}

void warn_of_uneven_shares(const Table& table, const std::string& file) {
  const std::vector<std::int64_t> counts = table.counts();
  const std::vector<double> quotas = table.quotas();
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const std::string& name = table.servers[i].name;
    if (std::abs(static_cast<double>(counts[i]) - quotas[i]) > 1.01) {
      warn(file,
           fmt::format("{} has {} where its weight gives {:.1f}", name,
                       plural(static_cast<std::uint64_t>(counts[i]), "bucket"), quotas[i]),
           "the next edit will move the difference");
    } else if (counts[i] == 0 && quotas[i] > 0) {
      warn(file, name + " has a weight but no bucket", "raise its weight");
    }
  }
}

void print_lookup(const Table& table, const Flow& flow, Format format) {
  const std::uint32_t index = bucket_of(table, flow);
  const Bucket& bucket = table.buckets[index];
  const char* protocol = flow.udp ? "udp" : "tcp";
  const std::string& current = table.servers[bucket.current].name;
  const bool second = bucket.previous != kNobody;
  const std::string_view previous =
      second ? std::string_view(table.servers[bucket.previous].name) : "-";
  if (format != Format::json) {
    out::print("{} {} {} bucket {} current {} previous {}\n", protocol, to_string(flow.client),
               to_string(flow.vip), index, current, previous);
    return;
  }
  JsonWriter json;
  json.begin_object().member("protocol", protocol).member("client", to_string(flow.client));
  json.member("vip", to_string(flow.vip)).member("bucket", index).member("current", current);
  json.key("previous").raw(second ? json_string(previous) : "null");
  out::line(json.end_object().text());
}

bool starts_flow(const std::string& operand) {
  if (operand == "-" || access(operand.c_str(), F_OK) == 0) return false;
  return equal_ignoring_case(operand, "tcp") || equal_ignoring_case(operand, "udp") ||
         operand.find(':') != std::string::npos || edgeutils::to_address(operand);
}

}  // namespace

std::string render_table(const Table& table, const Clock& clock) {
  const std::vector<Standing> standings = standings_of(table, clock);
  std::size_t most = 1;
  for (const Standing& standing : standings) most = std::max(most, standing.buckets);
  Columns columns({{"SERVER"},
                   {"ADDRESS"},
                   {"STATE"},
                   {"WEIGHT", Align::right},
                   {"SECOND SLOTS"},
                   {"BUCKETS", Align::right},
                   {"SHARE", Align::right},
                   {"", Align::left, Style::cyan}});
  for (std::size_t i = 0; i < standings.size(); ++i) {
    const Server& server = table.servers[i];
    const Style not_active = server.state == State::failed ? Style::red : Style::yellow;
    columns.add_row(
        {server.name, to_string(server.address), std::string(state_name(server.state)),
         fmt::format("{}{}", server.weight,
                     server.trim == 1 ? "" : fmt::format(" x{:.2f}", server.trim)),
         describe_second_slots(standings[i], clock), format_integer(standings[i].buckets),
         format_share(share_of(standings[i].buckets, table.buckets.size())),
         bar(share_of(standings[i].buckets, most), kBarWidth)},
        server.state == State::active ? Style::plain : not_active);
  }
  return fmt::format("table {}, generation {}, {} buckets, drain time {}\n{}", printable(table.id),
                     table.generation, format_integer(table.buckets.size()),
                     format_duration(clock.drain_time), columns.render());
}

Exit run_show(const ShowOptions& options) {
  const Table table = open_table(options.table.value_or("-"));
  const Clock clock = options.clock.for_table(table);
  out::write(options.format == Format::json ? summary_json(table, clock) + "\n"
                                            : render_table(table, clock));
  return Exit::ok;
}

Exit run_check(const ShowOptions& options) {
  const auto check = [](document::Document& source) {
    try {
      const Table table = table_from_json(source.root, source.file);
      warn_of_uneven_shares(table, source.file);
      out::print("ok: table {}, generation {}, {}, {}\n", printable(table.id), table.generation,
                 plural(table.servers.size(), "server"), plural(table.buckets.size(), "bucket"));
    } catch (const Error& fault) {
      throw Refusal(fault.where(), fault.cause(), fault.hint());
    }
  };
  return for_each_table(options.table.value_or("-"), check);
}

Exit run_lookup(std::vector<std::string> operands, const FlowOptions& flows,
                const ShowOptions& options) {
  std::string path = "-";
  if (!operands.empty() && !starts_flow(operands.front())) {
    path = operands.front();
    operands.erase(operands.begin());
  }
  std::vector<Flow> wanted = flows_from_arguments(operands);
  const bool from_file = flows.path || operands.empty();
  if (from_file) require_one_standard_input({path, flows.path.value_or("-")});
  const Table table = open_table(path);
  if (from_file) {
    const std::vector<Flow> more = read_flows(flows.path.value_or("-"), flows.vips);
    wanted.insert(wanted.end(), more.begin(), more.end());
  }
  for (const Flow& flow : wanted) print_lookup(table, flow, options.format);
  return Exit::ok;
}

}  // namespace edgeutils::bucketctl
