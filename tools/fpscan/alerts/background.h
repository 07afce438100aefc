// Work that must never hold the defence up, such as writing to a disk or running a user's command.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace edgeutils::fpscan {

// Runs jobs in order on a thread of its own. An Error from one is a warning.
class Background {
 public:
  // `what` names the jobs in a warning. With more than `most_waiting`, the oldest is given up.
  Background(std::string what, std::size_t most_waiting);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();  // Waits for the jobs.

  void add(std::function<void()> job);
  // For a job to call when those behind it would only keep the program from ending.
  void give_up_if_closing();

 private:
  void work();

  std::string what_;
  std::size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> jobs_;
  std::size_t given_up_ = 0;
  bool closing_ = false;
  std::string last_warning_;
  std::thread thread_;
};

}  // namespace edgeutils::fpscan
