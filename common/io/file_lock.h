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
  // Nothing if another process holds it.
  static std::optional<FileLock> try_acquire(const std::string& path,
                                             IfMissing if_missing = IfMissing::create);
  // For a caller with its own way to open `path`. Nothing too if the name has since gone elsewhere.
  static std::optional<FileLock> try_acquire(Fd opened, const std::string& path);

  [[nodiscard]] int fd() const { return fd_.get(); }

 private:
  explicit FileLock(Fd fd) : fd_(std::move(fd)) {}

  Fd fd_;
};

}  // namespace edgeutils
