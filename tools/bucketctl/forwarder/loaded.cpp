#include "tools/bucketctl/forwarder/loaded.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/document/stream.h"
#include "tools/bucketctl/table/table_json.h"

namespace edgeutils::bucketctl {
namespace {

constexpr int kSetupFormat = 1;

std::string setup_to_json(const HostSetup& setup) {
  JsonWriter json;
  json.begin_object().member("format", kSetupFormat).member("self", setup.self);
  json.member("shared_cookies", setup.shared_cookies).key("vips").begin_array();
  for (const Endpoint& vip : setup.vips) json.value(describe_vip(vip));
  return json.end_array().end_object().text();
}

HostSetup setup_from_json(const document::Value& root, const std::string& interface) {
  HostSetup setup;
  for (const document::Member& member : root.members()) {
    if (member.name() == "self") setup.self = member.value.text();
    if (member.name() == "shared_cookies") setup.shared_cookies = member.value.is_true();
    if (member.name() != "vips") continue;
    for (const auto& vip : member.value.items())
      setup.vips.push_back(parse_vip(vip.text(), interface));
  }
  return setup;
}

xdp::Map pinned_map(const xdp::Chain& chain, std::string_view name) {
  if (auto map = chain.find_map(xdp::Stage::balance, name)) return std::move(*map);
  const std::string& interface = chain.interface().name;
  throw Error(interface, fmt::format("the loaded forwarder has lost its map '{}'", name),
              fmt::format("run 'bucketctl unload {}' and load again", shell_quote(interface)));
}

document::Value pinned_document(const xdp::Chain& chain, std::string_view name, int format) {
  const std::string& interface = chain.interface().name;
  document::Value root =
      document::parse_json(pinned_map(chain, name).contents(), {.file = interface});
  document::check_format(root, interface, format);
  return root;
}

}  // namespace

std::optional<Loaded> find_loaded(const xdp::Chain& chain) {
  if (!chain.has(xdp::Stage::balance)) return std::nullopt;
  const std::string& interface = chain.interface().name;
  return Loaded{table_from_json(pinned_document(chain, "table", kTableFormat), interface),
                setup_from_json(pinned_document(chain, "setup", kSetupFormat), interface),
                {pinned_map(chain, "counters"), pinned_map(chain, "seen"),
                 chain.find_map(xdp::Stage::balance, "destinations")}};
}

Loaded require_loaded(const xdp::Chain& chain) {
  if (auto loaded = find_loaded(chain)) return std::move(*loaded);
  const std::string& interface = chain.interface().name;
  throw Error(
      interface, "no table is loaded",
      fmt::format("run 'bucketctl load {} --vip ADDR --self NAME TABLE'", shell_quote(interface)));
}

void install_forwarder(xdp::Chain& chain, const Table& table, const HostSetup& setup,
                       std::optional<Loaded> earlier, const xdp::AttachOptions& options) {
  const auto keeps_indexes = [&](const std::vector<Server>& old) {
    return std::ranges::mismatch(old, table.servers, {}, &Server::address, &Server::address).in1 ==
           old.end();
  };
  if (earlier && !keeps_indexes(earlier->table.servers)) earlier->counters.destinations.reset();
  const Forwarder forwarder = build_forwarder(table, setup, chain.interface().mtu, chain.slots(),
                                              earlier ? &earlier->counters : nullptr);
  const Fd bypass = build_bypass(chain.slots());
  const xdp::Map table_text = xdp::Map::holding("table", table_to_json(table));
  const xdp::Map setup_text = xdp::Map::holding("setup", setup_to_json(setup));
  chain.install(xdp::Stage::balance, forwarder.program,
                {{"table", table_text.fd()},
                 {"setup", setup_text.fd()},
                 {"counters", forwarder.counters.outcomes.fd()},
                 {"seen", forwarder.counters.last_seen.fd()},
                 {"destinations", forwarder.counters.destinations->fd()}},
                options);
  chain.install(xdp::Stage::bypass, bypass, {}, options);
}

bool remove_forwarder(xdp::Chain& chain) {
  return chain.remove({xdp::Stage::bypass, xdp::Stage::balance});
}

}  // namespace edgeutils::bucketctl
