#include "common/process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "common/process/group.h"
#include "common/process/pipe.h"
#include "common/process/stop.h"

namespace edgeutils {
namespace {

using ProcessClock = std::chrono::steady_clock;
using std::chrono::milliseconds;

// A child that stops for the terminal wakes no descriptor, so we look this often.
constexpr milliseconds kJobControlTick{100};
constexpr milliseconds kShortTick{5};
constexpr std::size_t kSmallRead = std::size_t{64} << 10U;
constexpr int kLargePipe = 1 << 20;

Fd open_null() {
  Fd null(open("/dev/null", O_RDWR | O_CLOEXEC));
  if (!null) throw_cannot_start();
  return null;
}

Fd memory_file(std::string_view bytes) {
  Fd file(memfd_create("input", MFD_CLOEXEC));
  if (!file) throw_cannot_start();
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        pwrite(file.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(done));
    if (count < 0) throw_cannot_start();
    done += static_cast<std::size_t>(count);
  }
  return file;
}

// One of the child's standard streams, and our end of it if we read it.
class ChildStream {
 public:
  explicit ChildStream(const ChildInput& input) {
    if (const auto* lent = std::get_if<Descriptor>(&input)) {
      lent_ = lent->fd;
    } else {
      const auto* bytes = std::get_if<std::string_view>(&input);
      theirs_ = bytes != nullptr ? memory_file(*bytes) : open_null();
    }
  }

  ChildStream(const ChildOutput& output, std::string& collected) {
    if (const auto* lent = std::get_if<Descriptor>(&output)) {
      lent_ = lent->fd;
    } else if (const auto* collect = std::get_if<Collect>(&output)) {
      read_into([&collected, limit = collect->limit](std::string_view piece) {
        collected += piece.substr(0, limit - collected.size());
      });
    } else if (const auto* handler = std::get_if<OutputHandler>(&output)) {
      read_into(*handler);
    } else {
      theirs_ = open_null();
    }
  }

  [[nodiscard]] int for_child() const { return lent_ >= 0 ? lent_ : theirs_.get(); }
  [[nodiscard]] int ours() const { return ours_.get(); }
  void close_child_end() { theirs_.close(); }

  void read_some() {
    const ssize_t count = read(ours_.get(), buffer_.data(), buffer_.size());
    if (count == 0) ours_.close();
    if (count <= 0) return;
    handler_({buffer_.data(), static_cast<std::size_t>(count)});
    if (static_cast<std::size_t>(count) == kSmallRead && buffer_.size() == kSmallRead) {
      fcntl(ours_.get(), F_SETPIPE_SZ, kLargePipe);  // A fast writer: switch less often.
      buffer_.resize(4 * kSmallRead);
    }
  }

 private:
  void read_into(OutputHandler handler) {
    Pipe pipe = make_pipe();
    ours_ = std::move(pipe.reader);
    theirs_ = std::move(pipe.writer);
    handler_ = std::move(handler);
    buffer_.resize(kSmallRead);
  }

  int lent_ = -1;
  Fd theirs_;
  Fd ours_;
  OutputHandler handler_;
  std::vector<char> buffer_;
};

// A dead member stays in its group until it is reaped, which a container's init may never do.
struct AdoptingOrphans {
  AdoptingOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }
  AdoptingOrphans(const AdoptingOrphans&) = delete;
  AdoptingOrphans& operator=(const AdoptingOrphans&) = delete;
  ~AdoptingOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 0); }
};

class Supervisor {
 public:
  Supervisor(const ProcessSpec& spec, ProcessResult& result)
      : spec_(&spec),
        in_(spec.in),
        out_(spec.out, result.out),
        err_(spec.err, result.err),
        group_(spec, {in_.for_child(), out_.for_child(), err_.for_child()}) {
    for (ChildStream* stream : {&in_, &out_, &err_}) stream->close_child_end();
  }

  Ending wait() {
    const auto start = ProcessClock::now();
    while (true) {
      const std::optional<Ending> ending = group_.check_leader();
      if (ending && out_.ours() < 0 && err_.ours() < 0) return *ending;
      if (spec_->let_finish ? stop_repeated() : stop_requested()) {
        end_group(stop_signal());
        return {Ending::Kind::interrupted, stop_signal()};
      }
      milliseconds pause = !ending && group_.exit_descriptor() < 0 ? kShortTick : kJobControlTick;
      if (const auto limit = spec_->timeout) {
        const auto left = *limit - (ProcessClock::now() - start);
        if (left.count() <= 0) {
          end_group(SIGTERM);
          return {Ending::Kind::timed_out, 0, *limit};
        }
        pause = std::min(pause, std::chrono::ceil<milliseconds>(left));
      }
      read_for(pause);
    }
  }

 private:
  void read_for(milliseconds pause) {
    std::array<pollfd, 4> watched{{{out_.ours(), POLLIN, 0},
                                   {err_.ours(), POLLIN, 0},
                                   {group_.exit_descriptor(), POLLIN, 0},
                                   {stop_requested() ? -1 : stop_descriptor(), POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), static_cast<int>(pause.count())) <= 0) return;
    if (watched[0].revents != 0) out_.read_some();
    if (watched[1].revents != 0) err_.read_some();
  }

  void end_group(int signal) {
    const AdoptingOrphans adopting;
    group_.send(signal);
    const auto start = ProcessClock::now();
    do {
      read_for(kShortTick);
      if (group_.check_leader() && !group_.has_members()) return;
    } while (ProcessClock::now() - start < spec_->grace);
    group_.send(SIGKILL);
  }

  const ProcessSpec* spec_;
  ChildStream in_;
  ChildStream out_;
  ChildStream err_;
  ProcessGroup group_;
};

}  // namespace

std::vector<std::string> shell_argv(std::string command) {
  return {"/bin/sh", "-c", std::move(command)};
}

ProcessResult run_process(const ProcessSpec& spec) {
  ProcessResult result;
  result.ending = Supervisor(spec, result).wait();
  return result;
}

}  // namespace edgeutils
