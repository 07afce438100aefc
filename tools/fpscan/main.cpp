#include "common/base/text.h"
#include "common/cli/command.h"
#include "common/cli/log_options.h"
#include "tools/fpscan/command/logs.h"
#include "tools/fpscan/command/packets.h"

namespace edgeutils::fpscan {
namespace {

void declare_scan_options(Command& command, Options& options) {
  command.option("-b,--baseline", "FILE", options.baselines, "Ordinary traffic to spare");
  command.option("--allow", "EXPR", options.allow,
                 "Traffic that no rule may match, in the rule language");
  command.option("--allow-filter", "FILTER", options.allow_filters, "The same in tcpdump's syntax");
  command.option("--name", "NAME", options.name,
                 "The ruleset's name (default fpscan; with --watch, fpscan@HOSTNAME)");
  command.choice("--format", "FORMAT", options.format,
                 {{"text", Format::text}, {"json", Format::json}, {"html", Format::html}},
                 "What to print (default text on a terminal, otherwise json)");
  command.flag("--exit-code", options.exit_code, "Exit 1 if a flood is found");
  command.choice("--for", "TARGET", options.target, kTargetNames,
                 "Make only rules that this back end of 'xdpgen emit' can express");
  declare_log_options(command, options.log);
  command.flag("--block-sources", options.block_sources,
               "For a log, print a packet rule on the addresses that send nothing but a flood");
  command.flag("--decap", options.decap,
               "Look inside GRE, ERSPAN, VXLAN and IP in IP, as for mirrored traffic");
  command.option("--min-pps", "N", options.min_pps, parse_count,
                 "A flood has at least this many packets a second, or --min-bps "
                 "(with --watch and neither given, 1k); in a log, this many requests");
  command.option("--min-bps", "N", options.min_bps, parse_count,
                 "A flood has at least this many bits a second, or --min-pps "
                 "(with --watch and neither given, 10M)");
}

void declare_watch_options(Command& command, Options& options) {
  command.flag("-w,--watch", options.watch,
               "Follow the input, and print the whole ruleset whenever it changes");
  command.option("--state", "FILE", options.state,
                 "Keep what is learnt of ordinary traffic in this file, across restarts");
  command.option("--hold", "DURATION", options.hold,
                 "Withdraw a rule after this much quiet (default 1m)");
}

Exit run_fpscan(const Options& options) {
  options.check();
  if (options.is_live()) return watch_live(options);
  Input first(options.inputs[0]);
  if (is_access_log(options, first)) return run_on_logs(options, first);
  return run_on_captures(options, first);
}

}  // namespace
}  // namespace edgeutils::fpscan

int main(int argc, char** argv) {
  using namespace edgeutils::fpscan;
  Options options;
  edgeutils::Command command("fpscan",
                             "Find the fingerprint of a flood, and the rules that stop it");
  declare_scan_options(command, options);
  declare_watch_options(command, options);
  options.alerts.declare(command);
  options.input.declare(command);
  command.inputs(options.inputs, "Captures (pcap or pcapng) or access logs, read as one");
  command.example("fpscan flood.pcap", "What is hitting us, and which rule stops it?")
      .example("fpscan --baseline yesterday.pcap flood.pcap | xdpgen load eth0",
               "Drop the flood, and spare what users sent yesterday")
      .example("tcpdump -i eth0 -c 50000 -w - | fpscan", "Look at what is arriving now")
      .example("xdpgen sample eth0 | fpscan --watch | xdpgen load eth0", "Defend, unattended")
      .example("fpscan access.log | xdpgen emit nginx", "Stop a flood of requests")
      .example("fpscan --format html flood.pcap > incident.html", "Write an incident report");
  return command.run(argc, argv, [&] { return run_fpscan(options); });
}
