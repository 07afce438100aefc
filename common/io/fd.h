#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "common/base/units.h"

// File descriptors and exact bytes. Each call retries on EINTR, and on failure throws an Error at
// the `name` it was given.
namespace edgeutils {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int descriptor) : descriptor_(descriptor) {}
  Fd(Fd&& other) noexcept : descriptor_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept;
  Fd(const Fd&) = delete;
  Fd& operator=(const Fd&) = delete;
  ~Fd() { close(); }

  [[nodiscard]] int get() const { return descriptor_; }
  explicit operator bool() const { return descriptor_ >= 0; }
  int release() { return std::exchange(descriptor_, -1); }
  void close() noexcept;

 private:
  int descriptor_ = -1;
};

// "<stdin>" for "-", and otherwise the path.
std::string input_name(const std::string& path);
// "-" gives a duplicate of standard input. A directory is an error.
Fd open_for_reading(const std::string& path);

// At least one byte, or 0 at the end.
std::size_t read_some(int fd, char* data, std::size_t size, const std::string& name);
void write_all(int fd, std::string_view data, const std::string& name);
// True once a read would not block, which includes the end. False at the time-out or on a signal.
bool wait_readable(int fd, Duration timeout);

}  // namespace edgeutils
