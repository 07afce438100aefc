// The drop stage of an interface, in the kernel. Pinned with its program are:
//   state     State, as JSON      counters  see counters.h
//   list-ID   see lists.h         limiter   see compiler/limiter.h; only once a rule needs it
// and, while a rule is a challenge, the pins of challenge/challenger.h.
#pragma once

#include <optional>

#include "common/xdp/chain.h"
#include "tools/xdpgen/challenge/challenger.h"
#include "tools/xdpgen/compiler/plan.h"
#include "tools/xdpgen/state/lists.h"
#include "tools/xdpgen/state/state.h"

namespace edgeutils::xdpgen {

struct Stored {
  State state;
  xdp::Map counters;
  std::optional<xdp::Map> limiter;
};

// Nothing if no rules are loaded. With `lists`, it adds those that the state names.
std::optional<Stored> read_stored(const xdp::Chain& chain, ListStore* lists = nullptr);

// One change to one interface: edit next(), then prepare() and commit(). The interface is locked
// meanwhile, and nothing changes before commit().
class Transaction {
 public:
  Transaction(const xdp::Interface& interface, ListStore& lists);

  [[nodiscard]] xdp::Chain& chain() { return chain_; }
  [[nodiscard]] const xdp::Interface& interface() const { return chain_.interface(); }
  [[nodiscard]] const std::string& name() const { return chain_.interface().name; }
  [[nodiscard]] Duration began() const { return began_; }
  // As the kernel has it: not settled.
  [[nodiscard]] const State& running() const { return stored_.state; }
  [[nodiscard]] const xdp::Map& counters() const { return stored_.counters; }
  [[nodiscard]] State& next() { return next_; }

  void prepare(const Plan& plan);  // That of next().
  void commit(const xdp::AttachOptions& options = {});

 private:
  xdp::Chain chain_;
  ListStore& lists_;
  Stored stored_;
  Duration began_;
  State next_;
  std::optional<Challenger> challenger_;
  bool is_first_challenge_ = false;
  Fd program_;
};

}  // namespace edgeutils::xdpgen
