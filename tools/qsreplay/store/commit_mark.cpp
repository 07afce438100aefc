#include "tools/qsreplay/store/commit_mark.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <tuple>

#include "common/process/stop.h"
#include "tools/qsreplay/store/encoding.h"

namespace edgeutils::qsreplay {
namespace {

constexpr int kLongestWaitMs = 1000;
constexpr int kPollingWaitMs = 20;

struct CommitMark {
  Hash id;
  Sequence sequence;
  std::uint64_t checksum;
};

std::uint64_t mark_checksum(const CommitMark& mark) {
  return checksum_of(Encoder().fixed(mark.id).fixed(mark.sequence).take());
}

std::string mark_path(const std::string& directory) { return directory + "/last-commit"; }

}  // namespace

void write_commit_mark(const std::string& directory, const Hash& id, Sequence sequence) {
  CommitMark mark{id, sequence, 0};
  mark.checksum = mark_checksum(mark);
  // The commit stands whether or not this works; waiters then find it within a second.
  const Fd file(open(mark_path(directory).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  std::ignore = pwrite(file.get(), &mark, sizeof mark, 0);
}

std::optional<Sequence> read_commit_mark(const std::string& directory, const Hash& id) {
  const Fd file(open(mark_path(directory).c_str(), O_RDONLY | O_CLOEXEC));
  CommitMark mark{};
  if (pread(file.get(), &mark, sizeof mark, 0) != sizeof mark) return std::nullopt;
  if (mark.id != id || mark.checksum != mark_checksum(mark)) return std::nullopt;
  return mark.sequence;
}

CommitWaiter::CommitWaiter(const std::string& directory)
    : events_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)) {
  if (inotify_add_watch(events_.get(), mark_path(directory).c_str(), IN_MODIFY) < 0) events_ = Fd();
}

bool CommitWaiter::wait(int output) {
  std::array<pollfd, 3> watched{
      {{events_.get(), POLLIN, 0}, {stop_descriptor(), POLLIN, 0}, {output, 0, 0}}};
  poll(watched.data(), watched.size(), events_ ? kLongestWaitMs : kPollingWaitMs);
  if (watched[0].revents != 0) {
    std::array<char, 4096> ignored{};
    std::ignore = read(events_.get(), ignored.data(), ignored.size());
  }
  return watched[2].revents == 0;
}

}  // namespace edgeutils::qsreplay
