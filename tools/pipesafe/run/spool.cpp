#include "tools/pipesafe/run/spool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <cstdio>
#include <new>

#include "common/io/path.h"
#include "tools/pipesafe/run/destination.h"

namespace edgeutils::pipesafe {
namespace {

constexpr std::size_t kPieceSize = std::size_t{256} << 10U;
constexpr off_t kWriteThroughStep = off_t{8} << 20U;

std::string_view read_piece(int fd, off_t offset, std::string& buffer) {
  const ssize_t count = pread(fd, buffer.data(), buffer.size(), offset);
  if (count < 0) cannot("read a file back");
  return {buffer.data(), static_cast<std::size_t>(count)};
}

std::string proc_path(int fd) { return fmt::format("/proc/self/fd/{}", fd); }

}  // namespace

void Digester::Free::operator()(XXH3_state_s* state) const noexcept { XXH3_freeState(state); }

Digester::Digester() : state_(XXH3_createState()) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset(state_.get());
}

void Digester::add(std::string_view bytes) {
  XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
  size_ += bytes.size();
}

Digest Digester::digest() const { return {size_, XXH3_64bits_digest(state_.get())}; }

void for_each_piece(int fd, const std::function<void(std::string_view)>& use) {
  std::string buffer(kPieceSize, '\0');
  for (off_t offset = 0;;) {
    const std::string_view piece = read_piece(fd, offset, buffer);
    if (piece.empty()) return;
    use(piece);
    offset += std::ssize(piece);
  }
}

Digest digest_of(int fd) {
  Digester digester;
  for_each_piece(fd, [&](std::string_view piece) { digester.add(piece); });
  return digester.digest();
}

bool same_content(int a, int b) {
  struct stat first {};
  struct stat second {};
  if (fstat(a, &first) != 0 || fstat(b, &second) != 0 || first.st_size != second.st_size) {
    return false;
  }
  std::string ours(kPieceSize, '\0');
  std::string theirs(kPieceSize, '\0');
  for (off_t offset = 0;;) {
    const std::string_view piece = read_piece(a, offset, ours);
    if (piece != read_piece(b, offset, theirs)) return false;
    if (piece.empty()) return true;
    offset += std::ssize(piece);
  }
}

bool add_name(int fd, const std::string& path) {
  unlink(path.c_str());  // Left by a run that was killed.
  return linkat(AT_FDCWD, proc_path(fd).c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

Spool::Spool(std::string path, mode_t mode) : path_(std::move(path)) {
  unlink(path_.c_str());
  const std::string directory = parent_directory(path_);
  if (access("/proc/self/fd", F_OK) == 0) {
    fd_ = Fd(open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  }
  if (fd_) return;
  fd_ = Fd(open(path_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
  if (!fd_) cannot("create a file in " + directory);
  named_ = true;
}

Spool::~Spool() {
  if (named_) unlink(path_.c_str());
}

void Spool::fail_to_write() const { cannot("write to " + parent_directory(path_)); }

void Spool::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(fd_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_to_write();
    bytes.remove_prefix(static_cast<std::size_t>(count));
    size_ += count;
  }
  if (writes_through_ && size_ - sent_to_disk_ >= kWriteThroughStep) {
    sync_file_range(fd_.get(), sent_to_disk_, kWriteThroughStep, SYNC_FILE_RANGE_WRITE);
    sent_to_disk_ += kWriteThroughStep;
  }
}

bool Spool::clone_from(int source) { return ioctl(fd_.get(), FICLONE, source) == 0; }

void Spool::copy_from(int source) {
  off_t offset = 0;
  ssize_t count = 0;
  do {
    count = copy_file_range(source, &offset, fd_.get(), nullptr, std::size_t{1} << 30U, 0);
  } while (count > 0);
  if (count == 0) return;
  if (offset > 0) fail_to_write();
  for_each_piece(source, [this](std::string_view piece) { write(piece); });
}

void Spool::sync() const {
  if (fsync(fd_.get()) != 0) fail_to_write();
}

const std::string& Spool::path() {
  if (!named_ && !add_name(fd_.get(), path_)) cannot("create " + path_);
  named_ = true;
  return path_;
}

Fd Spool::open_to_read() {
  Fd reader(open((named_ ? path_ : proc_path(fd_.get())).c_str(), O_RDONLY | O_CLOEXEC));
  if (!reader) cannot("read the output back");
  return reader;
}

void Spool::move_to(const std::string& target) {
  if (std::rename(path().c_str(), target.c_str()) != 0) cannot("replace " + target);
  named_ = false;
}

}  // namespace edgeutils::pipesafe
