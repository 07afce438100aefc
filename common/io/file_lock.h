#pragma once

#include <optional>
#include <string>

#include "common/io/fd.h"

namespace edgeutils {

// An exclusive flock, held until destruction or the death of the process. It follows the name: if
// the file is replaced during the wait, the lock is taken on the new one. So a file can be its own
// lock while an AtomicFile replaces it.
class FileLock {
 public:
  enum class IfMissing : std::uint8_t { create, fail };

  // Waits for the lock. `path` may be a directory.
  static FileLock acquire(const std::string& path, IfMissing if_missing = IfMissing::create);
  // Does not wait: nothing if another process holds the lock on `opened`, or if `path` no longer
  // names that file.
  static std::optional<FileLock> try_acquire(Fd opened, const std::string& path);

  [[nodiscard]] int fd() const { return fd_.get(); }

 private:
  explicit FileLock(Fd fd) : fd_(std::move(fd)) {}

  Fd fd_;
};

}  // namespace edgeutils
