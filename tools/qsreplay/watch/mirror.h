#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/base/guards.h"
#include "common/io/file_lock.h"

namespace edgeutils::qsreplay {

inline constexpr const char* kOccupiedGuard = "occupied";

// A directory whose whole content is replaced in one step. The next version is built beside it, in
// a hidden directory that also marks it as ours, and the two are then exchanged. The version before
// stays there until the next change, for programs that are still reading it.
class Mirror {
 public:
  using Files = std::map<std::string, std::string>;  // By relative path.

  // Refuses a directory that holds someone else's files, or that another watcher keeps.
  Mirror(const std::string& directory, const Guards& guards);

  // Durable on return. Returns the names that were left out because they cannot be files here.
  std::vector<std::string> replace(const Files& files);

 private:
  std::filesystem::path directory_;
  std::filesystem::path workspace_;
  std::optional<FileLock> lock_;
};

}  // namespace edgeutils::qsreplay
