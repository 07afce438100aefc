#include "common/cli/command.h"
#include "common/xdp/chain.h"
#include "common/xdp/mode_option.h"
#include "tools/bucketctl/balance/symptoms.h"
#include "tools/bucketctl/commands/balance.h"
#include "tools/bucketctl/commands/diff.h"
#include "tools/bucketctl/commands/edit.h"
#include "tools/bucketctl/commands/health.h"
#include "tools/bucketctl/commands/load.h"
#include "tools/bucketctl/commands/replay.h"
#include "tools/bucketctl/commands/ring.h"
#include "tools/bucketctl/commands/status.h"
#include "tools/bucketctl/commands/tier.h"
#include "tools/bucketctl/table/edits.h"
#include "tools/bucketctl/table/succession.h"

namespace edgeutils::bucketctl {
namespace {

constexpr const char* kServerHelp = "NAME=ADDR[,weight=W][,site=S], or an inventory file";

struct Options {
  std::vector<std::string> operands;
  EditOptions edit;
  InitOptions init;
  bool save_drain_time = false;
  BalanceOptions balance;
  HealthOptions health;
  ShowOptions show;
  FlowOptions flows;
  DiffOptions diff;
  LoadOptions load;
  std::optional<Format> dump_format;
  StatusOptions status;
  RingOptions ring;
  TierOptions tier;
  ReplayOptions replay;
};

template <typename Target>
void declare_format(Command& command, Target& format) {
  command.choice("--format", "FORMAT", format, {{"text", Format::text}, {"json", Format::json}},
                 "What to print");
}

void declare_clock(Command& command, ClockOptions& clock) {
  command.option("--drain-time", "DURATION", clock.drain_time,
                 "How long a second slot stays in use (default the table's own, or 5m)");
  command.option("--now", "TIME", clock.now, parse_timestamp, "Set the clock");
}

void declare_vips(Command& command, std::vector<Endpoint>& vips, std::string help) {
  const auto add = [&vips](std::string_view text, const Location& where) {
    vips.push_back(parse_vip(text, where));
  };
  command.handler("--vip", "ADDR[:PORT]", add, std::move(help)).repeatable();
}

void declare_flows(Command& command, FlowOptions& flows) {
  command.option("--flows", "FILE", flows.path, "Flows as lines, as from ss -tn, or in a capture");
  declare_vips(command, flows.vips, "Take only the file's flows to this address");
}

std::string parse_edited_path(std::string_view path, const Location& where) {
  if (path != "-") return std::string(path);
  throw Error(where, "standard input cannot be edited in place", "leave the option out");
}

Command& declare_edit(Command& root, std::string name, std::string summary, EditOptions& options,
                      const std::vector<std::string_view>& guards, Command::Action action) {
  Command& command = root.subcommand(std::move(name), std::move(summary), std::move(action));
  command.option("--in-place", "FILE", options.in_place, parse_edited_path,
                 "Change this file, under a lock");
  declare_clock(command, options.clock);
  declare_format(command, options.format);
  command.force(options.guards, {guards.begin(), guards.end()});
  return command;
}

void declare_server_edits(Command& root, Options& o) {
  const auto edit = [&](const char* name, const char* summary, const char* operand,
                        const char* help, Command::Action action) -> Command& {
    Command& command = declare_edit(root, name, summary, o.edit, {kDrainGuard}, std::move(action));
    command.operand(operand, o.operands, help);
    return command;
  };
  const auto named = [&o](NamedEdit change) {
    return [&o, change] { return run_named_edit(change, o.operands, o.edit); };
  };
  Command& add = edit("add", "Add servers", "SERVER", kServerHelp,
                      [&o] { return run_add(o.operands, o.init.site, o.edit); });
  add.option("--site", "NAME", o.init.site, "The site whose table this is, if it has no sites yet");
  add.example("bucketctl add s4=10.0.0.4,weight=2 --in-place t.json", "Add a big server");
  edit("drain", "Send servers no new connections", "NAME", "Servers", named(drain_servers))
      .example("bucketctl drain s3 --in-place t.json", "Start emptying s3");
  edit("undrain", "Bring back drained or failed servers", "NAME", "Servers", named(undrain_servers))
      .example("bucketctl undrain s3 --in-place t.json", "Give s3 its share again");
  edit("remove", "Remove drained or failed servers", "NAME", "Servers", named(remove_servers))
      .example("bucketctl remove s3 --in-place t.json", "Once its drain time is over");
  edit("weight", "Set servers' weights", "NAME=WEIGHT", "A server and its new weight", [&o] {
    return run_weight(o.operands, o.edit);
  }).example("bucketctl weight s1=2 s2=0.5 --in-place t.json", "Change two weights at once");
  edit("fail", "Take dead servers out of both slots at once", "NAME", "Servers", [&o] {
    return run_fail(o.operands, o.edit);
  }).example("bucketctl fail s2 --in-place t.json", "s2 has crashed");
}

void declare_table_edits(Command& root, Options& o) {
  Command& init = declare_edit(root, "init", "Make a table", o.edit, {kOverwriteGuard},
                               [&o] { return run_init(o.operands, o.init, o.edit); });
  init.bounded(
      "--buckets", "N", o.init.buckets, 1, kMaxBuckets,
      "Buckets, for good (default a power of two, 100 or more a server and 1024 at least)");
  init.option("--seed", "TEXT", o.init.seed,
              "Derive the id and the hash key from this, for repeatable tests");
  init.option("--site", "NAME", o.init.site,
              "The site whose clients the table is for (default the first server's)");
  init.operand("SERVER", o.operands, kServerHelp);
  init.example("bucketctl init s1=10.0.0.1 s2=10.0.0.2 s3=10.0.0.3 > t.json",
               "Three equal servers");

  declare_server_edits(root, o);

  Command& settle =
      declare_edit(root, "settle", "Clear second slots that are no longer in use", o.edit,
                   {kDrainGuard}, [&o] { return run_settle(o.save_drain_time, o.edit); });
  settle.flag("--save-drain-time", o.save_drain_time, "Make --drain-time the table's own");
  settle.example("bucketctl settle --in-place t.json", "End the second hops of old changes");
}

void declare_balance(Command& root, Options& o) {
  BalanceOptions& options = o.balance;
  Command& command =
      declare_edit(root, "balance", "Move buckets from busy servers and sites to idle ones", o.edit,
                   {kFollowGuard, kSheddingGuard}, [&o] { return run_balance(o.balance, o.edit); });
  command
      .option("--metrics", "FILE", options.metrics,
              "Loads as a Prometheus query's JSON, Prometheus text, or NAME VALUE lines")
      .required();
  command.option("--metric", "NAME", options.rules.metric, "Use only this metric");
  command.option("--label", "NAME", options.rules.label, "The label that names the server");
  command.option("--max-age", "DURATION", options.rules.max_age,
                 "Ignore older readings (default 2m)");
  command.option("--dead-band", "SHARE", options.settings.dead_band, parse_share,
                 "Do nothing while every load is this near the mean (default 3%)");
  command.option("--max-move", "N|SHARE", options.max_move,
                 "The most buckets to move in one step (default 5%)");
  command.option("--max-shedding", "SHARE", options.settings.max_shedding, parse_share,
                 "Stop if more of the fleet than this is shedding (default 50%)");
  command.option("--max-load", "LOAD", options.lend.max_load, parse_load,
                 "Lend buckets to other sites while this one's mean load is higher");
  command.option("--latency", "FILE", options.latency,
                 "Lines of TIME SITE SITE LATENCY, which say who is nearest");
  command.option("--max-lent", "SHARE", options.lend.max_lent, parse_share,
                 "The most of the table to have lent at a time (default 30%)");
  command.option("--loan-time", "DURATION", options.lend.loan_time,
                 "A loan expires unless a step renews it within this time (default 10m)");
  command.example("bucketctl balance --metrics load.txt --in-place t.json", "Take one step");
}

void declare_health(Command& root, HealthOptions& options) {
  Command& command =
      root.subcommand("health", "Probe the servers, and keep dead ones out of a table",
                      [&options] { return run_health(options); });
  command.bounded("--tcp", "PORT", options.tcp_port, 1, UINT16_MAX, "Connect to this port");
  command.option("--http", "URL", options.url,
                 "Ask each server for this, and expect a status below 400");
  command.option("--health", "CMD", options.command,
                 "Run this with $BUCKETCTL_SERVER and $BUCKETCTL_ADDRESS set, and expect exit 0");
  command.option("--interval", "DURATION", options.interval,
                 "Between probes of a server (default 1s)");
  command.option("--timeout", "DURATION", options.timeout,
                 "For one probe (default the interval, and 1s at least)");
  command.bounded("--fall", "N", options.settings.fall, 1, 1000,
                  "Failures in a row that take a server out (default 3)");
  command.bounded("--rise", "N", options.settings.rise, 1, 1000,
                  "Passes in a row that bring it back (default 5)");
  command.option("--ramp", "DURATION", options.ramp,
                 "How long it then takes to regain its share (default 15 intervals)");
  command.option("--max-failed", "SHARE", options.settings.max_failed, parse_share,
                 "Suspect the check if more of the servers than this look dead (default 50%)");
  declare_format(command, options.format);
  command.operand("FILE", options.table, "The table, which is edited in place");
  command.example("bucketctl health t.json --tcp 443 | qsreplay put --each lb/", "Run a site");
}

void declare_reports(Command& root, Options& o) {
  Command& show =
      root.subcommand("show", "Show each server's share", [&o] { return run_show(o.show); });
  declare_clock(show, o.show.clock);
  declare_format(show, o.show.format);
  show.operand("FILE", o.show.table, "The table");
  show.example("bucketctl show t.json", "Who has which share, and who is still draining");

  Command& check =
      root.subcommand("check", "Check that a table is sound", [&o] { return run_check(o.show); });
  check.option("--now", "TIME", o.show.clock.now, parse_timestamp, "Set the clock");
  check.operand("FILE", o.show.table, "A table, or a stream of them");
  check.example("bucketctl check t.json", "Exit 0 only if it could be loaded");

  Command& lookup = root.subcommand("lookup", "Say which servers get a flow",
                                    [&o] { return run_lookup(o.operands, o.flows, o.show); });
  declare_flows(lookup, o.flows);
  declare_format(lookup, o.show.format);
  lookup.operand("FILE|FLOW", o.operands,
                 "The table, then flows as [tcp|udp] CLIENT:PORT VIP:PORT");
  lookup.example("bucketctl lookup t.json 198.51.100.7:40000 203.0.113.1:443",
                 "Find one connection");

  Command& diff = root.subcommand("diff", "Say what a change would move and break",
                                  [&o] { return run_diff(o.diff); });
  declare_flows(diff, o.diff.flows);
  diff.option("--self", "NAME", o.diff.self, "The server that holds all of the flows");
  declare_clock(diff, o.diff.clock);
  declare_format(diff, o.diff.format);
  diff.flag("--exit-code", o.diff.exit_code, "Exit 1 if a connection would break");
  diff.operand("OLD", o.diff.before, "The table in force");
  diff.operand("NEW", o.diff.after, "The table to follow it");
  diff.example("bucketctl drain s3 < t.json | bucketctl diff t.json -", "Try a change first");
}

void declare_data_path(Command& root, Options& o) {
  Command& load = root.subcommand("load", "Forward by a table, or by each table of a stream",
                                  [&o] { return run_load(o.load); });
  declare_vips(load, o.load.vips, "An address to balance (default as loaded)");
  load.option("--self", "NAME", o.load.self, "This server's name in the table (default as loaded)");
  xdp::declare_mode(load, o.load.mode);
  load.choice("--syn-cookies", "KIND", o.load.shared_cookies, {{"own", false}, {"shared", true}},
              "Whether servers share a kernel and so a cookie secret (default shared on a veth)");
  load.flag("--dry-run", o.load.dry_run, "Do everything but swap the table in");
  declare_clock(load, o.load.clock);
  load.force(o.load.guards,
             {std::string(kIdGuard), std::string(kGenerationGuard), std::string(kDrainGuard),
              std::string(xdp::kForeignGuard), std::string(xdp::kOffloadGuard)});
  load.operand("IFACE", o.load.interface, "The interface that faces the router");
  load.operand("FILE", o.load.table, "A table, or a stream of them");
  load.example("bucketctl load eth0 --vip 203.0.113.1:443 --self s1 t.json", "Start forwarding");

  Command& status = root.subcommand("status", "Count what the forwarder did with packets",
                                    [&o] { return run_status(o.status); });
  status.choice(
      "--format", "FORMAT", o.status.format,
      {{"text", Format::text}, {"json", Format::json}, {"prometheus", Format::prometheus}},
      "What to print");
  status.option("--quiet-for", "DURATION", o.status.quiet_for,
                "Second hops have ceased after this long without one (default 10s)");
  status.flag("--exit-code", o.status.exit_code, "Exit 1 until second hops have ceased");
  status.operand("IFACE", o.status.interface, "The interface");
  status.example("until bucketctl status eth0 --exit-code; do sleep 5; done", "Wait for a drain");

  Command& dump = root.subcommand("dump", "Print the loaded table",
                                  [&o] { return run_dump(o.load.interface, o.dump_format); });
  declare_format(dump, o.dump_format);
  dump.operand("IFACE", o.load.interface, "The interface");
  dump.example("bucketctl dump eth0 > t.json", "Recover a lost table");

  Command& unload =
      root.subcommand("unload", "Stop forwarding", [&o] { return run_unload(o.load.interface); });
  unload.operand("IFACE", o.load.interface, "The interface");
  unload.example("bucketctl unload eth0", "Remove the forwarder, and leave xdpgen's rules");
}

void declare_caches(Command& root, Options& o) {
  Command& ring = root.subcommand("ring", "Map keys to servers as nginx's consistent hash does",
                                  [&o] { return run_ring(o.ring); });
  ring.option("--upstream", "NAME", o.ring.upstream, "Which upstream block, if there are several");
  ring.option("--keys", "FILE", o.ring.keys_file, "Keys, one a line");
  ring.flag("--shares", o.ring.shares, "Report each server's share");
  ring.option("--change-to", "FILE", o.ring.change_to,
              "Report what moves on a change to these servers");
  ring.option("--traffic", "FILE", o.ring.logs, "Report on this access log's requests");
  ring.option("--log-format", "FORMAT", o.ring.log_format, "nginx's log_format, if it is unusual");
  ring.option("--key", "TEMPLATE", o.ring.key_template,
              "A request's key (default the hash directive's, or $request_uri)");
  declare_format(ring, o.ring.format);
  ring.operand("SERVERS", o.ring.servers, "An nginx configuration, or a list of servers");
  ring.operand("KEY", o.ring.keys, "Keys to place (default those on standard input)");
  ring.example("bucketctl ring cache.conf /logo.png", "Which cache has this object?");
  ring.example("bucketctl ring cache.conf --change-to new.conf --traffic access.log",
               "What would go cold?");

  Command& tier = root.subcommand("tier", "Pick the two sites nearest to each origin",
                                  [&o] { return run_tier(o.tier); });
  tier.option("--previous", "FILE", o.tier.previous, "The last choice, which wins near ties");
  tier.option("--margin", "SHARE", o.tier.settings.margin, parse_share,
              "How much faster a site must be to take a place (default 10%)");
  tier.option("--window", "DURATION", o.tier.settings.window,
              "The span of the median (default 24h)");
  tier.option("--min-samples", "N", o.tier.settings.min_samples,
              "A site with fewer ranks after the others (default 3)");
  tier.option("--now", "TIME", o.tier.now, parse_timestamp,
              "The window's end (default the newest sample)");
  declare_format(tier, o.tier.format);
  tier.inputs(o.tier.paths, "Lines of TIME SITE ORIGIN LATENCY");
  tier.example("bucketctl tier probes.log > tiers.json", "Choose each origin's upper tier");
}

void declare_replay(Command& root, ReplayOptions& options) {
  Command& command = root.subcommand("replay", "Compare cache designs on an access log",
                                     [&options] { return run_replay(options); });
  command.describe(
      "A design is a list of layers, each with an optional =SIZE. Caches: cache, per-server, "
      "sharded, regional, upper, reserve. Origin connections: worker-pools, shared-pool. Warm "
      "code: instances, ring-instances. It may also override an option, as in ttl=1h.");
  command.option("--design", "WORDS", options.designs,
                 "Layers and settings, separated by commas (default one unbounded cache)");
  for (const DesignSetting& setting : design_settings()) {
    const auto set = [&options, &setting](std::string_view value, const Location& where) {
      setting.set(options.common, value, where);
    };
    command.handler("--" + std::string(setting.name), std::string(setting.value_name), set,
                    std::string(setting.help));
  }
  command.option(
      "--cacheable", "EXPR", options.traffic.cacheable,
      "Which requests may be cached, in the rule language (default by method and status)");
  command.option("--key", "TEMPLATE", options.traffic.key,
                 "The cache key (default $host$request_uri)");
  command.option("--log-format", "FORMAT", options.traffic.log_format,
                 "nginx's log_format, if it is unusual");
  declare_format(command, options.format);
  command.inputs(options.traffic.logs, "Access logs, which are merged by time");
  command.example("bucketctl replay access.log --ttl 1h", "What would a cache save?");
  command.example(
      "bucketctl replay access.log --servers 8 --design per-server=1G --design sharded=1G",
      "What would sharding save?");
}

}  // namespace
}  // namespace edgeutils::bucketctl

int main(int argc, char** argv) {
  using namespace edgeutils::bucketctl;
  Options options;
  edgeutils::Command root("bucketctl",
                          "Change a load balancer's table without resetting a connection");
  declare_table_edits(root, options);
  declare_balance(root, options);
  declare_health(root, options.health);
  declare_reports(root, options);
  declare_data_path(root, options);
  declare_caches(root, options);
  declare_replay(root, options.replay);
  root.example("bucketctl init s1=10.0.0.1 s2=10.0.0.2 s3=10.0.0.3 > t.json", "Make a table");
  root.example("bucketctl drain s3 < t.json | bucketctl diff t.json -", "What would this break?");
  root.example("bucketctl load eth0 --vip 203.0.113.1:443 --self s1 t.json", "Forward by it");
  return root.run(argc, argv);
}
