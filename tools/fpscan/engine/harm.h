#pragma once

#include "tools/fpscan/engine/miner.h"
#include "tools/fpscan/report/finding.h"

namespace edgeutils::fpscan {

// The best block for a cluster, which may still be too harmful to use.
struct Block {
  Pattern pattern;
  Pattern service;
  Clients clients;
  bool is_safe = false;
  bool is_alien = false;  // No ordinary program sends such traffic, on any service.
};

// Shortens a cluster's description to the rule with the highest
//
//   coverage - harm_cost * harm - length_cost * (length + log(chance))
//
// `users` are the rows known to be ordinary. Those of `unproven` that are of a kind that users
// send, and differ from the cluster, count as users too.
Block choose_block(const FrontEnd& front_end, const Cluster& cluster, const Rows& users,
                   const Rows& unproven);

}  // namespace edgeutils::fpscan
