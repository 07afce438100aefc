#include "tools/bucketctl/commands/load.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/document/stream.h"
#include "common/io/diagnostics.h"
#include "tools/bucketctl/forwarder/host.h"
#include "tools/bucketctl/forwarder/loaded.h"
#include "tools/bucketctl/table/succession.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

constexpr std::uint32_t kClientMtu = 1500;
constexpr Timestamp kNever = Timestamp::max();

HostSetup setup_for(const LoadOptions& options, const xdp::Interface& interface,
                    const std::optional<Loaded>& loaded) {
  HostSetup setup = loaded ? loaded->setup : HostSetup{{}, {}, xdp::driver_of(interface) == "veth"};
  if (options.self) setup.self = *options.self;
  if (!options.vips.empty()) setup.vips = options.vips;
  setup.shared_cookies = options.shared_cookies.value_or(setup.shared_cookies);
  if (setup.self.empty() || setup.vips.empty()) {
    throw Error(
        options.interface, "the first load needs --vip and --self",
        "give the service's address and this server's name: --vip 203.0.113.1:443 --self s1");
  }
  return setup;
}

// Balancing a server's own address would send its SSH connections to servers that lack it.
void check_vips(const Table& table, const HostSetup& setup) {
  for (const Endpoint& vip : setup.vips) {
    for (const Server& server : table.servers) {
      if (server.address != vip.address) continue;
      throw Error({},
                  fmt::format("{} is both a VIP and the address of {}", to_string(vip.address),
                              server.name),
                  "a VIP is the address that all servers share; the table has each one's own");
    }
  }
}

void warn_of_host(const xdp::Interface& interface, const Table& table, const HostSetup& setup) {
  const std::uint32_t needed = kClientMtu + tunnel_overhead(table);
  if (interface.mtu < needed) {
    warn(interface.name,
         fmt::format("the MTU is {}, so a full-size packet does not fit in the tunnel",
                     interface.mtu),
         fmt::format("raise it to {} or more on every link between the servers", needed));
  }
  const IpAddress& own = table.servers[table.index_of(setup.self)].address;
  if (!is_local_address(own)) {
    warn("--self",
         fmt::format("{} is {} in the table, which is not an address of this machine", setup.self,
                     to_string(own)),
         "give --self the name that the table has for this machine");
  }
  if (const Server& self = table.servers[table.index_of(setup.self)]; !self.is_home()) {
    warn("--self",
         fmt::format("{} is in {}, but this is the table of {}, where it will send its own clients",
                     setup.self, self.site, table.home),
         "give each site that has clients its own table, made with 'bucketctl init --site'");
  }
  for (const Endpoint& vip : setup.vips) {
    if (is_local_address(vip.address)) continue;
    warn("--vip", fmt::format("{} is not an address of this machine", to_string(vip.address)),
         fmt::format("run 'ip address add {} dev lo'", to_string(vip.address)));
  }
}

void warn_of_dropped_vips(const HostSetup& before, const HostSetup& after) {
  for (const Endpoint& old : before.vips) {
    const auto keeps = [&](const Endpoint& vip) { return covers(vip, old); };
    if (std::any_of(after.vips.begin(), after.vips.end(), keeps)) continue;
    warn("--vip", describe_vip(old) + " is no longer balanced", "--vip replaces the whole list");
  }
}

// Refusing a table would not mend the offloads under a forwarder that already runs, and might keep
// traffic on a dead server. So in that case they only get a warning.
xdp::AttachOptions attach_options(const LoadOptions& options, const xdp::Chain& chain, bool first) {
  xdp::AttachOptions attach{options.mode, options.guards.lifted(xdp::kForeignGuard)};
  if (!first || options.guards.lifted(xdp::kOffloadGuard)) return attach;
  const xdp::Interface& interface = chain.interface();
  const xdp::Mode mode = chain.mode().value_or(options.mode);
  const bool keeps_mode = options.mode == xdp::Mode::automatic || options.mode == mode;
  if (!chain.has(xdp::Stage::balance) || !keeps_mode) {
    attach.needs = wire_needs(interface);
  } else {
    warn_of_offloads(interface, mode);
  }
  return attach;
}

// Sets `retry_at` if it refuses the table only for now.
void load_table(const Table& table, const Location& where, const LoadOptions& options, bool first,
                Timestamp& retry_at) {
  const xdp::Interface interface = xdp::find_interface(options.interface);
  xdp::Chain chain(interface,
                   options.dry_run ? xdp::Chain::Access::inspect : xdp::Chain::Access::change);
  std::optional<Loaded> loaded = find_loaded(chain);
  const xdp::AttachOptions attach = attach_options(options, chain, first);
  chain.check_attach(attach);
  if (!first && !loaded && !options.dry_run) {
    throw Refusal(where, fmt::format("the forwarder of {} was unloaded", interface.name),
                  "a stream does not bring it back; start 'bucketctl load' again to resume");
  }
  const HostSetup setup = setup_for(options, interface, loaded);
  check_vips(table, setup);
  if (loaded) {
    // The editor's clock may be ahead of ours, and its guard has already waited by that one.
    const Clock clock =
        options.clock.for_table(loaded->table, std::max(wall_clock(), table.updated));
    if (!options.clock.now) {
      retry_at = succession_safe_at(loaded->table, table, clock).value_or(kNever);
    }
    check_succession(loaded->table, table, clock, options.guards, where);
    retry_at = kNever;
  }
  if (loaded && !options.self && !table.find(setup.self)) {
    throw Error(where, fmt::format("this server, {}, is not in the table", setup.self),
                fmt::format("take it out of the router's paths, and then run 'bucketctl unload {}'",
                            interface.name));
  }
  if (first) warn_of_host(interface, table, setup);
  if (first && loaded) warn_of_dropped_vips(loaded->setup, setup);
  if (!first && loaded && loaded->table == table) return;
  if (options.dry_run) {
    build_forwarder(table, setup, interface.mtu, xdp::make_slots(), nullptr);
  } else {
    install_forwarder(chain, table, setup, std::move(loaded), attach);
  }
  note(fmt::format("{}: generation {} {}", interface.name, table.generation,
                   options.dry_run ? "would load" : "loaded"));
}

}  // namespace

Exit run_load(LoadOptions options) {
  // A misspelt name should not wait for the first table.
  xdp::warn_of_bond_gaps({xdp::find_interface(options.interface)});
  bool first = true;
  refuse_terminal(options.table.value_or("-"));
  document::DocumentStream stream(options.table.value_or("-"), kTableFormat);
  std::optional<document::Document> source;
  Timestamp retry_at = kNever;
  Exit worst = Exit::ok;
  while (true) {
    try {
      // No other table may follow for a long time, so one that came too soon is tried again.
      if (retry_at == kNever || stream.wait(std::max(retry_at - wall_clock(), Duration::zero()))) {
        source = stream.next();
      }
      if (!source) return worst;
      retry_at = kNever;
      const LoadOptions this_time = options;
      options.guards.end_blanket_force();
      load_table(table_from_json(source->root, source->file), {source->file, source->first_line},
                 this_time, first, retry_at);
      first = false;
    } catch (const Error& error) {
      worst = std::max(worst, report(error));
    }
  }
}

Exit run_dump(const std::string& interface, std::optional<Format> format) {
  const Table table =
      require_loaded(xdp::Chain(xdp::find_interface(interface), xdp::Chain::Access::inspect)).table;
  print_table(table, format, ClockOptions{}.for_table(table));
  return Exit::ok;
}

Exit run_unload(const std::string& interface) {
  xdp::Chain chain(xdp::find_interface(interface), xdp::Chain::Access::rescue);
  note(interface + (remove_forwarder(chain) ? ": unloaded" : ": no table was loaded"));
  return Exit::ok;
}

}  // namespace edgeutils::bucketctl
