#include "tools/xdpgen/stage/store.h"

#include <fmt/core.h>
#include <sys/random.h>

#include <cerrno>

#include "common/time/timestamp.h"
#include "common/xdp/failure.h"
#include "common/xdp/pins.h"
#include "tools/xdpgen/compiler/compiler.h"
#include "tools/xdpgen/compiler/limiter.h"
#include "tools/xdpgen/state/counters.h"

namespace edgeutils::xdpgen {
namespace {

xdp::Map required_map(const xdp::Chain& chain, std::string_view name) {
  std::optional<xdp::Map> map = chain.find_map(xdp::Stage::drop, name);
  if (map) return std::move(*map);
  throw Error({},
              fmt::format("{} has rules, but their record is not in {}", chain.interface().name,
                          xdp::pin_root()),
              fmt::format("set EDGEUTILS_BPFFS as it was when they were loaded, or start afresh "
                          "with 'xdpgen unload {}'",
                          chain.interface().name));
}

Stored stored_or_fresh(const xdp::Chain& chain, ListStore& lists) {
  if (std::optional<Stored> stored = read_stored(chain, &lists)) return std::move(*stored);
  State state;
  if (getrandom(&state.seed, sizeof state.seed, 0) < 0) xdp::fail("get a random number", errno);
  return {std::move(state), make_counter_table(), std::nullopt};
}

}  // namespace

std::optional<Stored> read_stored(const xdp::Chain& chain, ListStore* lists) {
  if (!chain.has(xdp::Stage::drop)) return std::nullopt;
  Stored stored{decode_state(required_map(chain, "state").contents()),
                required_map(chain, "counters"), chain.find_map(xdp::Stage::drop, "limiter")};
  for (const std::string& id : stored.state.list_ids()) {
    if (lists != nullptr && !lists->has(id))
      lists->add_stored(id, required_map(chain, "list-" + id));
  }
  return stored;
}

Transaction::Transaction(const xdp::Interface& interface, ListStore& lists)
    : chain_(interface, xdp::Chain::Access::change),
      lists_(lists),
      stored_(stored_or_fresh(chain_, lists)),
      began_(monotonic_clock()),
      next_(stored_.state) {
  next_.settle(began_);
}

void Transaction::prepare(const Plan& plan) {
  CounterReading reading(stored_.counters);
  for (Counter* fresh : next_.assign_slots(stored_.state)) {
    fresh->start = reading.of_slot(fresh->slot);
  }
  const DropTotals before = reading.of(stored_.state);
  const DropTotals after = reading.of(next_);
  next_.retired = {next_.retired.dropped + (before.dropped - after.dropped),
                   next_.retired.challenged + (before.challenged - after.challenged)};
  if (!stored_.limiter && has_rate_limit(plan)) stored_.limiter = make_limiter_table();
  if (has_challenge(plan)) {
    challenger_ = Challenger::find(chain_);
    is_first_challenge_ = !challenger_;
  }
  if (is_first_challenge_) {
    challenger_ =
        Challenger::load(HostTables::find_or_make(chain_), chain_.slots(), stored_.counters);
  }
  program_ = compile(plan,
                     {.slots = &chain_.slots(),
                      .counters = &stored_.counters,
                      .limiter = stored_.limiter ? &*stored_.limiter : nullptr,
                      .challenger = challenger_ ? &*challenger_ : nullptr},
                     next_.seed);
}

void Transaction::commit(const xdp::AttachOptions& options) {
  const xdp::Map record = xdp::Map::holding("loaded_rules", encode(next_));
  std::vector<xdp::Pin> pins{{"state", record.fd()}, {"counters", stored_.counters.fd()}};
  if (stored_.limiter) pins.push_back({"limiter", stored_.limiter->fd()});
  for (const std::string& id : next_.list_ids()) {
    pins.push_back({"list-" + id, lists_.map_of(id).fd()});
  }
  if (challenger_) challenger_->add_pins(pins);
  chain_.install(xdp::Stage::drop, program_, pins, options);
  update_egress_hook(chain_);
  if (is_first_challenge_) explain_challenge_limits(chain_);
}

}  // namespace edgeutils::xdpgen
