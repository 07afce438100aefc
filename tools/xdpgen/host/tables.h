// What the host knows of its clients (tables.bpf.h), and the egress program that learns it.
//
// The sample stage and the challenge share one set. Each pins all of it, so it lasts for as long
// as either is loaded.
#pragma once

#include <optional>
#include <vector>

#include "common/xdp/chain.h"
#include "common/xdp/program.h"

namespace edgeutils::xdpgen {

class HostTables {
 public:
  HostTables();  // Empty ones.
  static std::optional<HostTables> find(const xdp::Chain& chain, xdp::Stage stage);
  static std::optional<HostTables> find(const xdp::Chain& chain);  // In either stage.
  static HostTables find_or_make(const xdp::Chain& chain);

  // For an object that includes tables.bpf.h, before it is loaded.
  void share_with(xdp::Object& object) const;
  void add_pins(std::vector<xdp::Pin>& pins) const;
  [[nodiscard]] const Fd& learner() const { return learner_; }

 private:
  HostTables(Fd learner, xdp::Map secret, std::vector<xdp::Map> tables);

  Fd learner_;
  xdp::Map secret_;
  std::vector<xdp::Map> tables_;
};

// After a change to the chain: attaches the egress program if a stage needs it, and otherwise
// removes it. A failure to attach is only a warning, since nothing is then dropped for lack of it.
void update_egress_hook(const xdp::Chain& chain);

}  // namespace edgeutils::xdpgen
