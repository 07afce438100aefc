#include "tools/xdpgen/host/tables.h"

#include <fmt/core.h>

#include <array>
#include <random>
#include <string>
#include <utility>

#include "common/base/error.h"
#include "common/io/diagnostics.h"
#include "common/xdp/pins.h"
#include "learn.bpf.embed.h"
#include "tools/xdpgen/host/egress_hook.h"

namespace edgeutils::xdpgen {
namespace {

constexpr std::array kHostTableNames{"services", "tcp_clients", "connections", "replies"};

// Tables of another layout must get another version, and are then learnt afresh.
std::string host_pin_name(std::string_view name) { return fmt::format("host-v1-{}", name); }

xdp::Map make_secret() {
  std::random_device source;
  const std::array<std::uint32_t, 2> words{source(), source()};
  return xdp::Map::holding("host_secret", as_bytes(std::span(words)));
}

}  // namespace

HostTables::HostTables(Fd learner, xdp::Map secret, std::vector<xdp::Map> tables)
    : learner_(std::move(learner)), secret_(std::move(secret)), tables_(std::move(tables)) {}

HostTables::HostTables() : secret_(make_secret()) {
  xdp::Object object(learn_bpf());
  share_with(object);
  object.load();
  learner_ = object.program("xdpgen_learn");
  for (const char* name : kHostTableNames) tables_.push_back(object.map(name));
}

std::optional<HostTables> HostTables::find(const xdp::Chain& chain, xdp::Stage stage) {
  std::optional<xdp::Map> secret = chain.find_map(stage, host_pin_name("secret"));
  if (!secret) return std::nullopt;
  std::optional<Fd> learner =
      xdp::open_pin(fmt::format("{}/{}", chain.directory(stage), host_pin_name("learner")));
  if (!learner) return std::nullopt;
  std::vector<xdp::Map> tables;
  for (const char* name : kHostTableNames) {
    std::optional<xdp::Map> table = chain.find_map(stage, host_pin_name(name));
    if (!table) return std::nullopt;
    tables.push_back(std::move(*table));
  }
  return HostTables(std::move(*learner), std::move(*secret), std::move(tables));
}

std::optional<HostTables> HostTables::find(const xdp::Chain& chain) {
  std::optional<HostTables> tables = find(chain, xdp::Stage::drop);
  return tables ? std::move(tables) : find(chain, xdp::Stage::sample);
}

HostTables HostTables::find_or_make(const xdp::Chain& chain) {
  std::optional<HostTables> tables = find(chain);
  return tables ? std::move(*tables) : HostTables();
}

void HostTables::share_with(xdp::Object& object) const {
  const std::string secret = secret_.contents();
  object.set_constants(secret.data(), secret.size());
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    object.reuse_map(kHostTableNames.at(i), tables_[i]);
  }
}

void HostTables::add_pins(std::vector<xdp::Pin>& pins) const {
  pins.push_back({host_pin_name("learner"), learner_.get()});
  pins.push_back({host_pin_name("secret"), secret_.fd()});
  for (std::size_t i = 0; i < tables_.size(); ++i) {
    pins.push_back({host_pin_name(kHostTableNames.at(i)), tables_[i].fd()});
  }
}

void update_egress_hook(const xdp::Chain& chain) {
  const std::optional<HostTables> tables = HostTables::find(chain);
  if (!tables) return detach_from_egress(chain.interface());
  try {
    attach_to_egress(chain.interface(), tables->learner());
  } catch (const Error& error) {
    warn(error.where(), error.cause(), error.hint());
  }
}

}  // namespace edgeutils::xdpgen
