#include "common/process/group.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "common/process/pipe.h"

namespace edgeutils {
namespace {

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  SignalsBlocked(SignalsBlocked&&) = delete;
  SignalsBlocked& operator=(SignalsBlocked&&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

int open_pidfd(pid_t pid) { return static_cast<int>(syscall(SYS_pidfd_open, pid, 0)); }

void reap(pid_t pid) {
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::vector<std::string> merged_environment(const ProcessSpec& spec) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  for (const auto& [name, value] : spec.environment) {
    const std::string prefix = name + '=';
    std::erase_if(entries, [&](const std::string& entry) { return entry.starts_with(prefix); });
    entries.push_back(prefix + value);
  }
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The functions down to become_command run after fork(), so they must not allocate.

void close_between(int first, int last) {
  if (first > last) return;
  if (close_range(static_cast<unsigned>(first), static_cast<unsigned>(last), 0) == 0) return;
  for (int fd = first; fd <= last; ++fd) close(fd);  // Before Linux 5.9.
}

[[noreturn]] void keep_watch(int lifeline, const std::vector<int>& sorted_kept, bool let_finish) {
  setpgid(0, 0);
  int next = 0;
  for (const int fd : sorted_kept) {
    close_between(next, fd - 1);
    next = fd + 1;
  }
  close_between(next, getdtablesize() - 1);

  pid_t leader = 0;
  if (read(lifeline, &leader, sizeof leader) != sizeof leader) _exit(0);
  pollfd exited{open_pidfd(leader), POLLIN, 0};
  char nothing = 0;
  if (read(lifeline, &nothing, 1) != 0) _exit(0);
  if (let_finish) {
    while (poll(&exited, 1, 100) == 0 && kill(leader, 0) == 0) {
    }
  } else {
    kill(-leader, SIGKILL);
  }
  _exit(0);
}

void reset_signals() {
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN && signal != SIGPIPE && signal != SIGXFSZ) continue;
    action = {};
    sigaction(signal, &action, nullptr);
  }
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

// Returns only on failure, with errno set.
void become_command(char** argv, char** environment, std::array<int, 3> streams,
                    const std::vector<int>& inherited, int lifeline) {
  setpgid(0, 0);
  const pid_t self = getpid();
  if (write(lifeline, &self, sizeof self) < 0) return;
  // Copied out of the way first, since one stream may be another's target.
  for (int& fd : streams) fd = fcntl(fd, F_DUPFD_CLOEXEC, 3);
  int target = 0;
  for (const int fd : streams) {
    if (fd < 0 || dup2(fd, target) < 0) close(target);
    ++target;
  }
  for (const int fd : inherited) fcntl(fd, F_SETFD, 0);
  reset_signals();
  execvpe(*argv, argv, environment);
}

}  // namespace

ProcessGroup::ProcessGroup(const ProcessSpec& spec, const std::array<int, 3>& streams)
    : let_finish_(spec.let_finish) {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If ignored, exit statuses are thrown away.
  const SignalsBlocked blocked;
  start_watchdog(spec);
  try {
    start_leader(spec, streams);
  } catch (...) {
    dismiss_watchdog();
    throw;
  }
}

ProcessGroup::~ProcessGroup() {
  if (!ending_ || !let_finish_) send(SIGKILL);
  if (!ending_) {
    kill(leader_, SIGKILL);  // It may have left its group.
    reap(leader_);
  }
  take_terminal_back();
  dismiss_watchdog();
}

void ProcessGroup::start_watchdog(const ProcessSpec& spec) {
  Pipe lifeline = make_pipe();
  std::vector<int> kept = spec.held;
  kept.push_back(lifeline.reader.get());
  std::sort(kept.begin(), kept.end());
  watchdog_ = fork();
  if (watchdog_ < 0) throw_cannot_start();
  if (watchdog_ == 0) keep_watch(lifeline.reader.get(), kept, let_finish_);
  setpgid(watchdog_, watchdog_);
  lifeline_ = std::move(lifeline.writer);
}

void ProcessGroup::start_leader(const ProcessSpec& spec, const std::array<int, 3>& streams) {
  std::vector<std::string> arguments = spec.argv;
  if (arguments.empty()) arguments.emplace_back();
  std::vector<std::string> environment = merged_environment(spec);
  std::vector<char*> argv = c_strings(arguments);
  std::vector<char*> envp = c_strings(environment);
  Pipe failure = make_pipe();

  leader_ = fork();
  if (leader_ < 0) throw_cannot_start();
  if (leader_ == 0) {
    become_command(argv.data(), envp.data(), streams, spec.inherited, lifeline_.get());
    const int reason = errno;
    _exit(write(failure.writer.get(), &reason, sizeof reason) < 0 ? 126 : 127);
  }
  failure.writer.close();
  int reason = 0;
  if (read(failure.reader.get(), &reason, sizeof reason) == sizeof reason) {
    reap(leader_);
    ending_ = Ending{Ending::Kind::not_started, reason};
  } else {
    exit_ = Fd(open_pidfd(leader_));
  }
}

void ProcessGroup::dismiss_watchdog() {
  kill(watchdog_, SIGKILL);
  reap(watchdog_);
}

std::optional<Ending> ProcessGroup::check_leader() {
  int status = 0;
  if (ending_ || waitpid(leader_, &status, WNOHANG | WUNTRACED) != leader_) return ending_;
  if (WIFSTOPPED(status)) {
    resume_after(WSTOPSIG(status));
    return std::nullopt;
  }
  exit_.close();
  ending_ = WIFEXITED(status) ? Ending{Ending::Kind::exited, WEXITSTATUS(status)}
                              : Ending{Ending::Kind::signalled, WTERMSIG(status)};
  return ending_;
}

bool ProcessGroup::has_members() const {
  while (ending_ && waitpid(-leader_, nullptr, WNOHANG) > 0) {
  }
  return kill(-leader_, 0) == 0;
}

void ProcessGroup::send(int signal) const {
  kill(-leader_, signal);
  kill(-leader_, SIGCONT);
}

void ProcessGroup::resume_after(int stop_signal) {
  const bool suspended_at_terminal = stop_signal == SIGTSTP && lent_terminal_;
  if (suspended_at_terminal) {
    take_terminal_back();
    kill(0, SIGTSTP);
  } else if (stop_signal == SIGTTIN || stop_signal == SIGTTOU) {
    Fd terminal(open("/dev/tty", O_RDWR | O_CLOEXEC));
    // If we are in the background ourselves, this stops us until the user's `fg`.
    if (tcsetpgrp(terminal.get(), leader_) != 0) return;
    lent_terminal_ = std::move(terminal);
  } else {
    return;
  }
  kill(-leader_, SIGCONT);
}

void ProcessGroup::take_terminal_back() {
  if (!lent_terminal_) return;
  const SignalsBlocked blocked;  // SIGTTOU above all.
  tcsetpgrp(lent_terminal_.get(), getpgrp());
  lent_terminal_.close();
}

}  // namespace edgeutils
