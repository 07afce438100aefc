#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "common/io/line_reader.h"
#include "tools/cmsketch/keys/extractor.h"

namespace edgeutils::cmsketch {

// Turns the rest of a file into keys on several cores, and hands them over in the file's order, so
// that the result is that of one core. Threads take turns to read a block, and split it apart from
// each other. The caller's thread joins in whenever it has no block to count.
class ParallelExtractor {
 public:
  // Beyond this, reading or counting, which only one thread can do at a time, sets the pace.
  static constexpr std::size_t kMaxThreads = 6;

  struct Block {
    std::string text;
    std::string composed;  // Keys that are not simply a part of the text.
    std::vector<std::string_view> keys;
    std::vector<std::uint64_t> hashes;
    std::vector<std::uint64_t> weights;
    std::vector<Timestamp> times;
    Skips skipped;
    std::size_t lines = 0;
    std::uint64_t file_position = 0;
    std::exception_ptr failure;
    enum class State : std::uint8_t { free, in_work, ready } state = State::free;
  };

  // The options must have independent lines. Nobody else may use `lines` while this lives.
  ParallelExtractor(const Input& input, LineReader& lines, const KeyOptions& options,
                    std::size_t cores);
  ParallelExtractor(const ParallelExtractor&) = delete;
  ParallelExtractor& operator=(const ParallelExtractor&) = delete;
  ~ParallelExtractor();

  // Valid until the next call; null at the end. Adds the lines that it skipped to `account`.
  const Block* next(Extractor& account);

 private:
  // Each thread fills only its own blocks, since memory that another core has written is slow.
  struct Worker {
    explicit Worker(const KeyOptions& options) : extractor(options) {}

    Extractor extractor;
    std::array<Block, 3> blocks;
  };

  bool try_to_prepare_block(Worker& worker, std::unique_lock<std::mutex>& lock);
  void help(Worker& worker);
  void announce_change();
  void await_change(std::unique_lock<std::mutex>& lock);

  const Input& input_;
  LineReader& lines_;
  std::deque<Worker> workers_;  // The first is the caller's.

  std::mutex mutex_;  // Guards all below, and each block's state.
  std::condition_variable changed_;
  std::atomic<std::uint64_t> changes_ = 0;  // Also read without the lock.
  std::deque<Block*> queue_;                // In the order of the file.
  Block* given_ = nullptr;
  bool is_reading_ = false;
  bool has_ended_ = false;

  std::vector<std::jthread> helpers_;
};

}  // namespace edgeutils::cmsketch
