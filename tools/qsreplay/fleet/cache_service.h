#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "common/io/file_lock.h"
#include "tools/qsreplay/cache/local_socket.h"
#include "tools/qsreplay/fleet/fetch.h"

namespace edgeutils::qsreplay {

// A caching follower's part in the cache that is sharded across its fleet. It finds values for the
// readers of its own replica, and for the other followers whose keys fall in its shards.
class CacheService {
 public:
  CacheService(const Connection& connection, const std::string& directory, std::uint64_t size,
               const std::string& name);

  void tick();  // Call often, to stay known to the others.
  void refresh(std::string_view key, std::string_view value);

 private:
  [[nodiscard]] Hash owner_of(std::string_view key);
  [[nodiscard]] std::optional<Fetched> ask_owner(const ValueRef& ref);
  [[nodiscard]] Fetched ask_full_replica(const ValueRef& ref) const;
  [[nodiscard]] Fetched find(const ValueRef& ref, bool asks_owner);
  void hear_peer(std::string_view announcement);
  void announce(bool is_new);

  const Connection* connection_;
  Hash self_;
  FileLock lock_;
  std::optional<Duration> announced_at_;

  std::mutex mutex_;  // For peers_, and for writing to cache_.
  ValueCache cache_;
  std::map<Hash, Duration> peers_;  // When each was last heard.

  Responder announcements_;
  Responder requests_;
  CacheListener readers_;
};

}  // namespace edgeutils::qsreplay
