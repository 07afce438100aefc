#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/io/fd.h"

struct XXH3_state_s;

namespace edgeutils::pipesafe {

// Tells one output from another, and a kept copy from a damaged one.
struct Digest {
  std::uint64_t size = 0;
  std::uint64_t hash = 0;  // XXH3

  bool operator==(const Digest&) const = default;
};

class Digester {
 public:
  Digester();
  void add(std::string_view bytes);
  [[nodiscard]] Digest digest() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const noexcept;
  };
  std::unique_ptr<XXH3_state_s, Free> state_;
  std::uint64_t size_ = 0;
};

// Reads a regular file from its start, whatever the descriptor's offset.
void for_each_piece(int fd, const std::function<void(std::string_view)>& use);
[[nodiscard]] Digest digest_of(int fd);
[[nodiscard]] bool same_content(int a, int b);
// Makes `path` a hard link to an open file, in place of what was there. Sets errno on failure.
[[nodiscard]] bool add_name(int fd, const std::string& path);

// A file being filled. It has no name until one is asked for (where the file system allows), and
// unless it is moved into place it vanishes. Failures throw NotDelivered.
//
// AtomicFile does not serve here: checks need a name before the commit, and that name must be the
// same in every run, so that a run clears up after one that was killed.
class Spool {
 public:
  // `path` is the name that it takes when it needs one. No other process may be using that name.
  Spool(std::string path, mode_t mode);
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  ~Spool();

  // Starts writing to the disk as the data comes, so that sync() has little left to do.
  void write_through() { writes_through_ = true; }
  void write(std::string_view bytes);
  // Shares the blocks of `source`, as XFS and Btrfs can. False, with nothing done, elsewhere.
  [[nodiscard]] bool clone_from(int source);
  void copy_from(int source);
  void sync() const;

  const std::string& path();
  [[nodiscard]] int fd() const { return fd_.get(); }
  [[nodiscard]] Fd open_to_read();
  void move_to(const std::string& target);

 private:
  [[noreturn]] void fail_to_write() const;

  std::string path_;
  Fd fd_;
  bool named_ = false;
  bool writes_through_ = false;
  off_t size_ = 0;
  off_t sent_to_disk_ = 0;
};

}  // namespace edgeutils::pipesafe
