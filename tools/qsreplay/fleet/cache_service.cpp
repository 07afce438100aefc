#include "tools/qsreplay/fleet/cache_service.h"

#include <fcntl.h>

#include "common/time/timestamp.h"
#include "tools/qsreplay/fleet/member.h"

namespace edgeutils::qsreplay {
namespace {

constexpr std::uint64_t kShards = 1024;
constexpr Duration kPeerSilence = 4 * kReportInterval;
constexpr Duration kOwnerWait = std::chrono::milliseconds(500);
constexpr Duration kFullReplicaWait = std::chrono::seconds(1);
constexpr Duration kFetchPatience = std::chrono::seconds(3);

FileLock lock_cache(const std::string& directory) {
  auto lock = FileLock::try_acquire(Fd(open(directory.c_str(), O_RDONLY | O_CLOEXEC)), directory);
  if (!lock) throw Error(directory, "another follower keeps this cache", "stop that one first");
  return std::move(*lock);
}

std::string peer_subject(const Connection& connection, const Hash& peer) {
  return connection.options().subject("cache." + hex(peer));
}

}  // namespace

CacheService::CacheService(const Connection& connection, const std::string& directory,
                           std::uint64_t size, const std::string& name)
    : connection_(&connection),
      self_(hash_of(name)),
      lock_(lock_cache(directory)),
      cache_(ValueCache::create(directory, size)),
      announcements_(connection, connection.options().subject("cache.all"), nullptr,
                     [this](std::string_view announcement) {
                       hear_peer(announcement);
                       return std::string();
                     }),
      requests_(connection, peer_subject(connection, self_), nullptr,
                [this](std::string_view bytes) {
                  const FetchRequest request = decode_fetch(bytes);
                  const auto [value, source] = find(request.ref, false);
                  return fetch_reply(*connection_, request, value,
                                     source == ValueSource::cache ? ValueSource::peer : source);
                }),
      readers_(directory, [this](const ValueRef& ref) {
        Fetched fetched = find(ref, true);
        cache_.count_read(fetched.source);
        return std::move(fetched.value);
      }) {}

// The others answer a newcomer at once, so that it need not wait to learn of them.
void CacheService::announce(bool is_new) {
  connection_->publish(connection_->options().subject("cache.all"),
                       Encoder().fixed(self_).fixed(is_new).take());
}

void CacheService::tick() {
  if (announced_at_ && monotonic_clock() - *announced_at_ < kReportInterval) return;
  announce(!std::exchange(announced_at_, monotonic_clock()));
}

void CacheService::hear_peer(std::string_view announcement) {
  Decoder in(announcement, "an announcement");
  const auto peer = in.fixed<Hash>();
  if (peer == self_) return;
  if (in.flag()) announce(false);
  const std::lock_guard lock(mutex_);
  if (peers_.size() < kShards || peers_.contains(peer)) peers_[peer] = monotonic_clock();
}

// By rendezvous hashing, so that only the shards of a follower that comes or goes change hands.
Hash CacheService::owner_of(std::string_view key) {
  const std::uint64_t shard = checksum_of(key) % kShards;
  const auto claim = [shard](const Hash& peer) {
    return checksum_of(Encoder().fixed(peer).fixed(shard).take());
  };
  const Duration now = monotonic_clock();
  const std::lock_guard lock(mutex_);
  std::erase_if(peers_, [&](const auto& peer) { return now - peer.second > kPeerSilence; });
  Hash owner = self_;
  for (const auto& [peer, heard] : peers_) {
    if (claim(peer) > claim(owner)) owner = peer;
  }
  return owner;
}

std::optional<Fetched> CacheService::ask_owner(const ValueRef& ref) {
  // For each piece of a value too large for its cache, an owner would fetch the whole again.
  if (ref.size > connection_->largest_payload()) return std::nullopt;
  const Hash owner = owner_of(ref.key);
  if (owner == self_) return std::nullopt;
  try {
    if (auto fetched =
            fetch_value(*connection_, peer_subject(*connection_, owner), ref, kOwnerWait))
      return fetched;
  } catch (const Unavailable&) {  // It is as good as gone.
  } catch (const Error&) {
    return std::nullopt;  // It lives, and may well have other values.
  }
  const std::lock_guard lock(mutex_);
  peers_.erase(owner);
  return std::nullopt;
}

// NATS picks one at random, so another try gets past one that is behind, stuck or lying.
Fetched CacheService::ask_full_replica(const ValueRef& ref) const {
  for (const Duration start = monotonic_clock();;
       std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    try {
      auto fetched =
          fetch_value(*connection_, connection_->options().fetch_subject(), ref, kFullReplicaWait);
      if (fetched) return {std::move(fetched->value), ValueSource::full_replica};
      throw NotCached({}, "there is no full replica to ask", "");
    } catch (const NotCached&) {
      throw;
    } catch (const Error&) {
      if (monotonic_clock() - start > kFetchPatience) throw;
    }
  }
}

Fetched CacheService::find(const ValueRef& ref, bool asks_owner) {
  Fetched cached{"", ValueSource::cache};
  if (cache_.find(ref, cached.value)) return cached;
  auto from_owner = asks_owner ? ask_owner(ref) : std::nullopt;
  Fetched fetched = from_owner ? std::move(*from_owner) : ask_full_replica(ref);
  const std::lock_guard lock(mutex_);
  cache_.insert(ref.key, fetched.value);
  return fetched;
}

void CacheService::refresh(std::string_view key, std::string_view value) {
  const std::lock_guard lock(mutex_);
  cache_.refresh(key, value);
}

}  // namespace edgeutils::qsreplay
