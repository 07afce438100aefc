#pragma once

#include <optional>
#include <string>

#include "tools/qsreplay/fleet/nats_options.h"
#include "tools/qsreplay/stream/applier.h"

// Both run until a stop signal and outlast any outage of NATS. They throw on a foreign or
// diverged history, except that a follower that checks signatures refuses it and goes on.
namespace edgeutils::qsreplay {

struct ServeOptions {
  bool accept_writes = false;
  unsigned replicas = 0;
  std::optional<std::string> name;
};
void serve(const std::string& directory, const NatsOptions& nats, const ServeOptions& options);

struct FollowOptions {
  ReplicaSettings replica;
  std::optional<std::string> name;
  std::optional<SigningKey> key;  // Signs its reports.
};
void follow(const std::string& directory, const NatsOptions& nats, const FollowOptions& options);

}  // namespace edgeutils::qsreplay
