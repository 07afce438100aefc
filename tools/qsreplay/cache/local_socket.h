#pragma once

#include <functional>
#include <string>
#include <thread>

#include "common/io/fd.h"
#include "tools/qsreplay/cache/value_cache.h"

// How readers of a caching replica ask its follower for a value: a Unix socket in the store.
namespace edgeutils::qsreplay {

// A value exists, but nothing that can be reached now has it.
class NotCached : public Error {
 public:
  using Error::Error;
};

// A reader's way to the values of a caching replica: the cache file, and then its follower.
class CacheClient {
 public:
  explicit CacheClient(const std::string& directory)
      : directory_(directory), cache_(ValueCache::open(directory)) {}

  void fetch(const ValueRef& ref, std::string& value);  // Throws NotCached.

 private:
  std::string directory_;
  std::optional<ValueCache> cache_;
  Fd follower_;
};

// The follower's end. It answers each reader on a thread of its own, for as long as it lives.
class CacheListener {
 public:
  using Fetch = std::function<std::string(const ValueRef&)>;  // May throw Error.
  CacheListener(const std::string& directory, Fetch fetch);

 private:
  void accept_readers(const std::stop_token& stop) const;
  void answer(const Fd& reader, const std::stop_token& stop) const;

  Fetch fetch_;
  Fd socket_;
  std::jthread thread_;
};

}  // namespace edgeutils::qsreplay
