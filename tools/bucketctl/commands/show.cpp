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
constexpr const char* kExpiredLoanHint =
    "see why 'bucketctl balance' has stopped: its next run ends the loan";

struct SlotCounts {
  std::size_t buckets = 0;
  std::size_t second_slots = 0;
  std::size_t in_use = 0;
  Timestamp free_at{};
};

std::vector<SlotCounts> count_slots(const Table& table, const Clock& clock) {
  std::vector<SlotCounts> slots(table.servers.size());
  for (const Bucket& bucket : table.buckets) {
    ++slots[bucket.current].buckets;
    if (bucket.previous == kNobody) continue;
    SlotCounts& held = slots[bucket.previous];
    ++held.second_slots;
    if (clock.in_use(bucket)) ++held.in_use;
    held.free_at = std::max(held.free_at, clock.free_at(bucket));
  }
  return slots;
}

double share_of(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string describe_second_slots(const SlotCounts& held, const Clock& clock) {
  if (held.in_use == 0) {
    return held.second_slots == 0 ? "-" : fmt::format("{} to settle", held.second_slots);
  }
  const auto left = std::chrono::ceil<std::chrono::seconds>(held.free_at - clock.now);
  return fmt::format("{} for {}", held.in_use, format_duration(left));
}

std::string describe_loan(const Loan& loan, const Table& table, Timestamp now) {
  const auto buckets = static_cast<std::uint64_t>(loan.buckets);
  return fmt::format("the loan of {} ({}) to {} {} {}", plural(buckets, "bucket"),
                     format_share(share_of(buckets, table.buckets.size())), loan.site,
                     loan.expired(now) ? "was not renewed, and expired at" : "runs until",
                     format_timestamp(loan.expires));
}

std::string describe_state(const Server& server) {
  if (!server.recovery) return std::string(state_name(server.state));
  if (server.state == State::failed) return "failed its check";
  return fmt::format("recovering, {:.0f}%", 100 * *server.recovery);
}

std::string summary_json(const Table& table, const Clock& clock) {
  const std::vector<SlotCounts> slots = count_slots(table, clock);
  JsonWriter json;
  json.begin_object().member("id", table.id).member("generation", table.generation);
  json.member("buckets", table.buckets.size()).key("servers").begin_array();
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const Server& server = table.servers[i];
    json.begin_object().member("name", server.name).member("address", to_string(server.address));
    json.member("state", state_name(server.state)).member("weight", server.weight);
    json.member("trim", server.trim).member("buckets", slots[i].buckets);
    json.member("share", share_of(slots[i].buckets, table.buckets.size()));
    json.member("second_slots", slots[i].second_slots);
    json.member("second_slots_in_use", slots[i].in_use);
    if (server.recovery) json.member("recovery", *server.recovery);
    if (!table.home.empty()) json.member("site", table.site_of(server));
    if (slots[i].in_use > 0) json.member("free_at", format_timestamp(slots[i].free_at, 3));
    json.end_object();
  }
  json.end_array();
  write_loans(json, table, clock.now);
  return json.end_object().text();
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

std::string render_lending(const Table& table, Timestamp now) {
  std::string text;
  for (const Loan& loan : table.loans()) {
    const std::string line = describe_loan(loan, table, now);
    text += (loan.expired(now) ? styled(line + "; " + kExpiredLoanHint, Style::red) : line) + "\n";
  }
  if (table.lending.halt) text += styled(printable(table.lending.halt->cause), Style::red) + "\n";
  return text;
}

void write_loans(JsonWriter& json, const Table& table, Timestamp now) {
  if (table.home.empty()) return;
  json.member("home", table.home).member("lending_halted", table.lending.halt.has_value());
  json.key("loans").begin_array();
  for (const Loan& loan : table.loans()) {
    json.begin_object().member("site", loan.site).member("buckets", loan.buckets);
    json.member("expires", format_timestamp(loan.expires, 3));
    json.member("expired", loan.expired(now)).end_object();
  }
  json.end_array();
}

std::string render_table(const Table& table, const Clock& clock) {
  const std::vector<SlotCounts> slots = count_slots(table, clock);
  std::size_t most = 1;
  for (const SlotCounts& held : slots) most = std::max(most, held.buckets);
  Columns columns({{"SERVER"},
                   {"ADDRESS"},
                   {"STATE"},
                   {"WEIGHT", Align::right},
                   {"SECOND SLOTS"},
                   {"BUCKETS", Align::right},
                   {"SHARE", Align::right},
                   {"", Align::left, Style::cyan}});
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const Server& server = table.servers[i];
    const Style not_active = server.state == State::failed ? Style::red : Style::yellow;
    columns.add_row(
        {server.is_home() ? server.name : fmt::format("{} ({})", server.name, server.site),
         to_string(server.address), describe_state(server),
         fmt::format("{}{}", server.weight,
                     server.trim == 1 ? "" : fmt::format(" x{:.2f}", server.trim)),
         describe_second_slots(slots[i], clock), format_integer(slots[i].buckets),
         format_share(share_of(slots[i].buckets, table.buckets.size())),
         bar(share_of(slots[i].buckets, most), kBarWidth)},
        server.state == State::active ? Style::plain : not_active);
  }
  return fmt::format("table {}{}, generation {}, {} buckets, drain time {}\n{}{}",
                     printable(table.id), table.home.empty() ? "" : " of site " + table.home,
                     table.generation, format_integer(table.buckets.size()),
                     format_duration(clock.drain_time), columns.render(),
                     render_lending(table, clock.now));
}

Exit run_show(const ShowOptions& options) {
  const Table table = open_table(options.table.value_or("-"));
  const Clock clock = options.clock.for_table(table);
  out::write(options.format == Format::json ? summary_json(table, clock) + "\n"
                                            : render_table(table, clock));
  return Exit::ok;
}

Exit run_check(const ShowOptions& options) {
  const auto check = [&](document::Document& source) {
    try {
      const Table table = table_from_json(source.root, source.file);
      warn_of_uneven_shares(table, source.file);
      const Timestamp now = options.clock.for_table(table).now;
      for (const Loan& loan : table.loans()) {
        if (loan.expired(now)) warn(source.file, describe_loan(loan, table, now), kExpiredLoanHint);
      }
      out::print("ok: table {}, generation {}, {}, {}\n", printable(table.id), table.generation,
                 plural(table.servers.size(), "server"), plural(table.buckets.size(), "bucket"));
    } catch (const Error& fault) {
      throw Refusal(fault.where(), fault.cause(), fault.hint());
    }
  };
  refuse_terminal(options.table.value_or("-"));
  return document::for_each_document(options.table.value_or("-"), check, kTableFormat);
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
