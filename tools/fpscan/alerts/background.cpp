#include "tools/fpscan/alerts/background.h"

#include <fmt/core.h>

#include <utility>

#include "common/base/error.h"
#include "common/io/diagnostics.h"

namespace edgeutils::fpscan {

Background::Background(std::string what, std::size_t most_waiting)
    : what_(std::move(what)), most_waiting_(most_waiting), thread_([this] { work(); }) {}

Background::~Background() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Background::add(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  if (jobs_.size() == most_waiting_) {
    jobs_.pop_front();
    ++given_up_;
  }
  jobs_.push_back(std::move(job));
  changed_.notify_one();
}

void Background::give_up_if_closing() {
  const std::lock_guard lock(mutex_);
  if (closing_) given_up_ += std::exchange(jobs_, {}).size();
}

void Background::work() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
    const std::size_t given_up = std::exchange(given_up_, 0);
    const std::function<void()> job = jobs_.empty() ? nullptr : std::move(jobs_.front());
    if (job) jobs_.pop_front();
    lock.unlock();
    if (given_up != 0) warn({}, fmt::format("{} fell behind; {} left out", what_, given_up));
    if (!job) return;
    try {
      job();
      last_warning_.clear();
    } catch (const Error& error) {
      const bool is_new = std::exchange(last_warning_, error.what()) != error.what();
      if (is_new) warn(error.where(), error.cause(), error.hint());
    }
  }
}

}  // namespace edgeutils::fpscan
