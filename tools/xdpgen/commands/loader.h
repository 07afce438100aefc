// Applies one change after another to the interfaces of a `load`.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "tools/xdpgen/commands/load.h"

namespace edgeutils::xdpgen {

// The operator undid this loader's work, so it must not go on.
class Overruled : public Refusal {
 public:
  using Refusal::Refusal;
};

class Loader {
 public:
  explicit Loader(const LoadOptions& options);

  // Throws now for what would fail later, so that a stream does not find out in mid-flood.
  void check_readiness();
  // One change to all the interfaces. The first that succeeds includes the options' own rules.
  void apply(std::span<const document::Document> documents, std::function<bool()> is_stream = {});
  void end_blanket_force() { guards_.lifted.end_blanket_force(); }

 private:
  struct Progress {
    std::uint64_t seed = 0;
    Duration trial_ends = kNever;  // Of our own trial, until we see it confirmed.
  };
  struct Outcome {
    std::vector<std::string> changes;
    bool on_trial = false;
    xdp::AttachOptions attaching;
  };

  [[nodiscard]] xdp::AttachOptions attach_options(const Plan& plan = {}) const;
  void check_not_overruled(const Transaction& change);
  Outcome edit(Transaction& change, std::span<const document::Document> documents);
  void put(Transaction& change, LoadedRuleset ruleset, Outcome& outcome);
  xdp::AttachOptions check_and_compile(Transaction& change);
  void commit(Transaction& change, const xdp::AttachOptions& attaching);
  void tell(Transaction& change, const Outcome& outcome) const;

  const LoadOptions& options_;
  GuardOptions guards_;
  ListStore lists_;
  RuleSource source_;
  bool first_ = true;
  std::map<int, Progress> progress_;  // By interface index.
};

}  // namespace edgeutils::xdpgen
