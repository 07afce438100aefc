#include "tools/xdpgen/commands/status.h"

#include <thread>

#include "common/base/text.h"
#include "common/io/output.h"
#include "common/report/prometheus.h"
#include "common/report/style.h"
#include "common/time/timestamp.h"
#include "tools/xdpgen/sampler/tap.h"
#include "tools/xdpgen/stage/store.h"

namespace edgeutils::xdpgen {
namespace {

struct InterfaceReport {
  std::string name;
  std::optional<xdp::Mode> mode;
  std::uint32_t samplers = 0;
  Duration taken{};
  std::optional<Duration> trial_left;
  std::vector<RuleReport> rules;
  DropTotals totals;
  bool foreign = false;
};

InterfaceReport report_interface(const xdp::Interface& interface) {
  const xdp::Chain chain(interface, xdp::Chain::Access::inspect);
  InterfaceReport report{interface.name, chain.mode(), count_samplers(chain), monotonic_clock()};
  report.foreign = !report.mode && xdp::find_attachment(interface);
  if (std::optional<Stored> stored = read_stored(chain)) {
    const Duration ends = stored->state.trial_ends;
    if (ends != kNever && ends > report.taken) report.trial_left = ends - report.taken;
    report.totals = CounterReading(stored->counters).of(stored->state);
    report.rules = report_rules(std::move(stored->state), stored->counters, report.taken);
  }
  return report;
}

std::vector<InterfaceReport> report_interfaces(const std::string& names) {
  std::vector<InterfaceReport> reports;
  for (const xdp::Interface& interface : xdp::find_interfaces(names)) {
    reports.push_back(report_interface(interface));
  }
  return reports;
}

void print_status_text(const InterfaceReport& report) {
  if (!report.mode) {
    return out::print(
        "{}: {}\n", printable(report.name),
        report.foreign ? "runs an XDP program that is not known as ours" : "nothing is loaded");
  }
  out::print("{}: {} XDP, {}, {} packets dropped{}\n", styled(printable(report.name), Style::bold),
             xdp::mode_name(*report.mode), plural(report.rules.size(), "rule"),
             format_integer(packets_dropped(report.rules)),
             report.samplers == 0 ? "" : ", " + plural(report.samplers, "sampler"));
  if (report.totals.dropped.packets > packets_dropped(report.rules)) {
    out::print("With the rules that are gone, {} packets dropped\n",
               format_integer(report.totals.dropped.packets));
  }
  if (report.trial_left) {
    out::print("A change reverts in {}, unless you run: xdpgen confirm {}\n",
               format_duration(std::chrono::ceil<std::chrono::seconds>(*report.trial_left)),
               printable(shell_quote(report.name)));
  }
  if (!report.rules.empty()) out::write(rule_table(report.rules));
}

void print_status_json(const InterfaceReport& report) {
  JsonWriter json;
  json.begin_object().member("interface", report.name);
  json.member("time", format_timestamp(wall_clock(), 3));
  json.member("mode", report.mode ? xdp::mode_name(*report.mode) : "none");
  json.member("samplers", report.samplers).member("dropped", packets_dropped(report.rules));
  json.member("total_packets_dropped", report.totals.dropped.packets);
  json.member("total_bytes_dropped", report.totals.dropped.bytes);
  json.member("total_packets_challenged", report.totals.challenged.packets);
  if (report.trial_left) json.member("reverts_in_seconds", to_seconds(*report.trial_left));
  write_rules(json, report.rules);
  out::line(json.end_object().text());
}

void print_interface_metric(const std::vector<InterfaceReport>& reports, std::string_view name,
                            std::string_view help, std::uint64_t (*value)(const InterfaceReport&)) {
  out::write(metric_header(name, name.ends_with("_total") ? "counter" : "gauge", help));
  for (const InterfaceReport& report : reports) {
    out::write(
        metric_sample(name, {{"interface", report.name}}, static_cast<double>(value(report))));
  }
}

MetricLabels labels_of(const InterfaceReport& report, const RuleReport& rule) {
  return {{"interface", report.name},
          {"ruleset", rule.ruleset},
          {"id", std::string(rule.rule.id())},
          {"action", std::string(rule.rule.action())}};
}

void print_rule_counter(const std::vector<InterfaceReport>& reports, std::string_view name,
                        std::string_view help, Tally RuleReport::*tally,
                        std::uint64_t Tally::*unit) {
  out::write(metric_header(name, "counter", help));
  for (const InterfaceReport& report : reports) {
    for (const RuleReport& rule : report.rules) {
      if (tally == &RuleReport::within_limit && !rule.rule.is_limited()) continue;
      out::write(
          metric_sample(name, labels_of(report, rule), static_cast<double>(rule.*tally.*unit)));
    }
  }
}

void print_outcomes(const std::vector<InterfaceReport>& reports) {
  constexpr std::string_view kName = "xdpgen_challenge_packets_total";
  out::write(metric_header(kName, "counter", "Packets that a challenge acted on, by outcome."));
  for (const InterfaceReport& report : reports) {
    for (const RuleReport& rule : report.rules) {
      for (std::size_t i = 0; rule.outcomes && i < kOutcomeNames.size(); ++i) {
        MetricLabels labels = labels_of(report, rule);
        labels.emplace_back("outcome", kOutcomeNames.at(i));
        out::write(metric_sample(kName, labels, static_cast<double>(rule.outcomes->at(i))));
      }
    }
  }
}

void print_metrics(const std::vector<InterfaceReport>& reports) {
  print_interface_metric(
      reports, "xdpgen_attached", "Whether the XDP chain is attached.",
      [](const InterfaceReport& report) -> std::uint64_t { return report.mode ? 1 : 0; });
  print_interface_metric(
      reports, "xdpgen_samplers", "Processes that are sampling.",
      [](const InterfaceReport& report) -> std::uint64_t { return report.samplers; });
  print_interface_metric(
      reports, "xdpgen_rules", "Rules that are loaded.",
      [](const InterfaceReport& report) -> std::uint64_t { return report.rules.size(); });
  print_interface_metric(
      reports, "xdpgen_dropped_packets_total", "Packets that any rule has dropped.",
      [](const InterfaceReport& report) -> std::uint64_t { return report.totals.dropped.packets; });
  print_interface_metric(
      reports, "xdpgen_dropped_bytes_total", "Bytes that any rule has dropped.",
      [](const InterfaceReport& report) -> std::uint64_t { return report.totals.dropped.bytes; });
  print_interface_metric(reports, "xdpgen_challenged_packets_total",
                         "Packets that any rule has answered with a challenge.",
                         [](const InterfaceReport& report) -> std::uint64_t {
                           return report.totals.challenged.packets;
                         });
  print_rule_counter(reports, "xdpgen_rule_packets_total", "Packets that the rule acted on.",
                     &RuleReport::acted, &Tally::packets);
  print_rule_counter(reports, "xdpgen_rule_bytes_total", "Bytes that the rule acted on.",
                     &RuleReport::acted, &Tally::bytes);
  print_rule_counter(reports, "xdpgen_rule_packets_within_limit_total",
                     "Packets that matched the rule within its rate limit.",
                     &RuleReport::within_limit, &Tally::packets);
  print_outcomes(reports);
}

void print_status(const std::vector<InterfaceReport>& reports, ReportFormat format) {
  if (format == ReportFormat::prometheus) return print_metrics(reports);
  for (const InterfaceReport& report : reports) {
    (format == ReportFormat::json ? print_status_json : print_status_text)(report);
  }
}

}  // namespace

Exit status(const StatusOptions& options) {
  if (options.every && *options.every < std::chrono::milliseconds(10)) {
    throw Error("--every", "that is too short to measure a rate", "use 10ms or more, such as 1s");
  }
  if (options.count != 0 && !options.every) {
    throw Error("--count", "there is one report unless --every is given", "add --every 1s");
  }
  std::vector<InterfaceReport> reports = report_interfaces(options.interfaces);
  if (!options.every) {
    print_status(reports, options.format);
    return Exit::ok;
  }
  for (std::uint64_t shown = 0; options.count == 0 || shown < options.count; ++shown) {
    std::this_thread::sleep_for(*options.every);
    const auto earlier = std::exchange(reports, report_interfaces(options.interfaces));
    for (std::size_t i = 0; i < reports.size(); ++i) {
      add_rates(reports[i].rules, earlier.at(i).rules, reports[i].taken - earlier.at(i).taken);
    }
    if (options.format == ReportFormat::text) clear_screen();
    print_status(reports, options.format);
    out::flush();
  }
  return Exit::ok;
}

}  // namespace edgeutils::xdpgen
