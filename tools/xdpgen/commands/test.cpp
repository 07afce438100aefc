#include "tools/xdpgen/commands/test.h"

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/io/output.h"
#include "common/packet/capture_reader.h"
#include "common/packet/ethernet.h"
#include "common/packet/view.h"
#include "common/report/progress.h"
#include "common/time/input_clock.h"
#include "tools/xdpgen/compiler/test_bed.h"

namespace edgeutils::xdpgen {
namespace {

struct Totals {
  std::uint64_t packets = 0;
  std::uint64_t dropped = 0;
};

State state_to_test(const TestOptions& options, ListStore& lists) {
  std::vector<std::string> paths = options.rules.paths;
  if (paths.empty() && options.rules.drops.empty()) paths.emplace_back("-");
  if (options.capture == "-" && std::count(paths.begin(), paths.end(), "-") != 0) {
    throw Error({}, "the capture and the rules cannot both come from standard input",
                "name a file for one of them");
  }
  RuleSource source(options.rules, lists);
  State state;
  for (const document::Document& document : read_files(paths, options.rules.name)) {
    state.put(source.read(document, state));
  }
  if (auto allows = source.with_allows(state)) state.put(std::move(*allows));
  if (auto drops = source.with_drops(state, kNever)) state.put(std::move(*drops));
  return state;
}

Totals run_capture(Input& input, TestBed& bed) {
  packet::CaptureReader reader(input);
  Progress progress("testing", "packets");
  std::vector<std::uint8_t> storage;
  Totals totals;
  std::uint64_t strange = 0;
  InputClock clock;
  for (packet::Frame frame; reader.next(frame);) {
    clock.see(Timestamp(Duration(frame.time_ns)));
    frame.time_ns = clock.elapsed().count();
    if (!packet::is_supported(frame.link)) ++strange;
    if (bed.drops(packet::as_ethernet(frame, storage))) ++totals.dropped;
    if (++totals.packets % 4096 == 0) progress.update(totals.packets);
  }
  reader.warn_if_cut();
  if (totals.packets == 0) {
    throw Error(input.name(), "the capture holds no packet", "capture again, for longer");
  }
  if (strange != 0) {
    warn(input.name(), plural(strange, "packet") + " of an unknown link type counted as passed",
         "capture on an Ethernet interface");
  }
  return totals;
}

// Gives the packets that met a challenge, whose outcome only a live host can know.
std::uint64_t forget_outcomes(std::vector<RuleReport>& rules) {
  std::uint64_t packets = 0;
  for (RuleReport& rule : rules) {
    if (std::exchange(rule.outcomes, std::nullopt)) packets += rule.acted.packets;
  }
  return packets;
}

}  // namespace

Exit test(const TestOptions& options) {
  Input input(options.capture);
  ListStore lists;
  TestBed bed(state_to_test(options, lists), lists);
  const auto [packets, dropped] = run_capture(input, bed);
  std::vector<RuleReport> rules = report_rules(bed.state(), bed.counters(), {});
  const std::uint64_t undecided = forget_outcomes(rules);
  if (undecided != 0) {
    warn({}, plural(undecided, "packet") + " met a challenge, and counted as passed",
         "a capture cannot tell which senders would prove themselves, nor which the host knows");
  }
  if (options.format == ReportFormat::json) {
    JsonWriter json;
    json.begin_object().member("packets", packets);
    json.member("dropped", dropped).member("passed", packets - dropped);
    json.member("undecided", undecided);
    write_rules(json, rules);
    out::line(json.end_object().text());
    return Exit::ok;
  }
  if (!rules.empty()) out::write(rule_table(rules));
  out::print("{} packets: {} dropped ({}), {} passed\n", format_integer(packets),
             format_integer(dropped),
             format_share(static_cast<double>(dropped) / static_cast<double>(packets)),
             format_integer(packets - dropped));
  return Exit::ok;
}

}  // namespace edgeutils::xdpgen
