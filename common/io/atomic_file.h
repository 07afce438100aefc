#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

#include "common/io/fd.h"

namespace edgeutils {

// Replaces a file so that a reader, or a crash, sees the old content or the new and nothing else.
// Writes through symbolic links, and keeps the old file's mode and, where permitted, its owner.
// The new content has no name until commit(), so a killed writer leaves nothing behind; only on a
// file system without O_TMPFILE is it a hidden file beside the target. A target that is a device
// or a pipe cannot be replaced, and is written directly.
class AtomicFile {
 public:
  explicit AtomicFile(std::string path, mode_t mode_if_new = 0666);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view data);
  // Open for reading and writing.
  [[nodiscard]] int fd() const { return fd_.get(); }
  // Durable on return. Without this call the target is untouched.
  void commit();

 private:
  void give_temporary_name();
  [[noreturn]] void fail(std::string_view step) const;

  std::string path_;
  std::string target_;  // path_, with links followed.
  std::string temporary_;
  Fd fd_;
  bool direct_ = false;
};

void replace_file(const std::string& path, std::string_view content, mode_t mode_if_new = 0666);

}  // namespace edgeutils
