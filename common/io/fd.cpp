#include "common/io/fd.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "common/base/error.h"

namespace edgeutils {
namespace {

// Another process may have made a shared pipe or terminal non-blocking.
bool should_retry(int fd, short events) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd waiting{.fd = fd, .events = events};
  poll(&waiting, 1, -1);
  return true;
}

}  // namespace

Fd& Fd::operator=(Fd&& other) noexcept {
  const int incoming = other.release();
  close();
  descriptor_ = incoming;
  return *this;
}

void Fd::close() noexcept {
  if (descriptor_ >= 0) ::close(release());
}

std::string input_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

Fd open_for_reading(const std::string& path) {
  Fd fd(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                    : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd) {
    const int code = errno;
    throw Error(input_name(path), errno_text(code),
                code == EACCES ? "run as a user who may read it" : "check the path");
  }
  struct stat status {};
  if (fstat(fd.get(), &status) == 0 && S_ISDIR(status.st_mode)) {
    throw Error(input_name(path), errno_text(EISDIR), "give a file inside it");
  }
  return fd;
}

std::size_t read_some(int fd, char* data, std::size_t size, const std::string& name) {
  for (;;) {
    const ssize_t count = read(fd, data, size);
    if (count >= 0) return static_cast<std::size_t>(count);
    if (!should_retry(fd, POLLIN)) {
      throw Error(name, "cannot read: " + errno_text(errno), "check the file and its device");
    }
  }
}

void write_all(int fd, std::string_view data, const std::string& name) {
  while (!data.empty()) {
    const ssize_t count = write(fd, data.data(), data.size());
    if (count >= 0) {
      data.remove_prefix(static_cast<std::size_t>(count));
    } else if (!should_retry(fd, POLLOUT)) {
      const int code = errno;
      throw Error(name, "cannot write: " + errno_text(code),
                  code == ENOSPC ? "free some space and try again" : "check the destination");
    }
  }
}

bool wait_readable(int fd, Duration timeout) {
  const auto nanoseconds = std::max(timeout, Duration::zero()).count();
  const timespec limit{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  pollfd waiting{.fd = fd, .events = POLLIN};
  return ppoll(&waiting, 1, &limit, nullptr) > 0;
}

}  // namespace edgeutils
