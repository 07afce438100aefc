// The forwarder in an interface's XDP chain, with the table and the setup that are kept beside it.
#pragma once

#include <optional>

#include "common/xdp/chain.h"
#include "tools/bucketctl/forwarder/program.h"

namespace edgeutils::bucketctl {

struct Loaded {
  Table table;
  HostSetup setup;
  Counters counters;
};

std::optional<Loaded> find_loaded(const xdp::Chain& chain);
// Throws an Error if there is none.
Loaded require_loaded(const xdp::Chain& chain);

// One atomic swap. Counters carry on from `earlier`, those by server unless one was removed.
void install_forwarder(xdp::Chain& chain, const Table& table, const HostSetup& setup,
                       std::optional<Loaded> earlier, const xdp::AttachOptions& options);
// False if there was none. Needs nothing of the stored state, so it works whatever that is.
bool remove_forwarder(xdp::Chain& chain);

}  // namespace edgeutils::bucketctl
