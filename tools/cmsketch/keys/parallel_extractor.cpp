#include "tools/cmsketch/keys/parallel_extractor.h"

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "common/sketch/hash.h"

namespace edgeutils::cmsketch {
namespace {

using Block = ParallelExtractor::Block;

// Larger blocks take more memory, and smaller ones more waiting for each other.
constexpr std::size_t kBlockSize = 128U << 10U;

[[gnu::flatten]] void append_hashes(std::span<const std::string_view> keys, std::uint64_t* hashes) {
  for (const std::string_view key : keys) *hashes++ = hash_key(key);
}

void extract_block(std::string_view text, Extractor& extractor, Block& block) {
  std::array<std::string_view, Batch::kMaxSize> lines;
  block.composed.clear();
  block.keys.clear();
  block.weights.clear();
  block.times.clear();
  while (const std::size_t count = take_lines(text, lines)) {
    const Batch batch = extractor.extract(std::span(lines).first(count));
    const std::size_t before = block.keys.size();
    if (block.hashes.size() < before + count) block.hashes.resize(before + count);
    append_hashes(batch.keys, &block.hashes[before]);
    block.keys.insert(block.keys.end(), batch.keys.begin(), batch.keys.end());
    block.weights.insert(block.weights.end(), batch.weights.begin(), batch.weights.end());
    block.times.insert(block.times.end(), batch.times.begin(), batch.times.end());
    block.composed += extractor.composed_keys();
  }
  block.hashes.resize(block.keys.size());
  // The extractor has reused the room of its composed keys, so they are pointed at the copy.
  const char* key_text = block.composed.data();
  for (std::size_t i = 0; !block.composed.empty() && i < block.keys.size(); ++i) {
    block.keys[i] = {std::exchange(key_text, key_text + block.keys[i].size()),
                     block.keys[i].size()};
  }
  block.lines = extractor.lines();
  block.skipped = extractor.take_skipped();
}

}  // namespace

ParallelExtractor::ParallelExtractor(const Input& input, LineReader& lines,
                                     const KeyOptions& options, std::size_t cores)
    : input_(input), lines_(lines) {
  while (workers_.size() < std::min(cores, kMaxThreads)) workers_.emplace_back(options);
  try {
    for (std::size_t i = 1; i < workers_.size(); ++i) {
      helpers_.emplace_back([this, i] { help(workers_[i]); });
    }
  } catch (const std::system_error&) {
    // A limit on processes or memory forbids more threads; those that exist do all the work.
    return;
  }
}

ParallelExtractor::~ParallelExtractor() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  announce_change();
}

void ParallelExtractor::announce_change() {
  ++changes_;
  changed_.notify_all();
}

// Most waits are for less than a block takes, which is less than it takes to sleep and be woken.
void ParallelExtractor::await_change(std::unique_lock<std::mutex>& lock) {
  constexpr Duration kLongestSpin = std::chrono::microseconds(50);
  const std::uint64_t seen = changes_;
  lock.unlock();
  const Duration deadline = monotonic_clock() + kLongestSpin;
  while (changes_ == seen || !lock.try_lock()) {
    if (monotonic_clock() < deadline) continue;
    lock.lock();
    changed_.wait(lock, [&] { return changes_ != seen; });
    return;
  }
}

bool ParallelExtractor::try_to_prepare_block(Worker& worker, std::unique_lock<std::mutex>& lock) {
  auto* const found = std::ranges::find(worker.blocks, Block::State::free, &Block::state);
  if (has_ended_ || is_reading_ || found == worker.blocks.end()) return false;
  Block& block = *queue_.emplace_back(found);
  block.state = Block::State::in_work;
  const auto unlocked = [&](const auto& work) {
    lock.unlock();
    try {
      work();
    } catch (...) {
      block.failure = std::current_exception();
    }
    lock.lock();
  };
  std::string_view text;
  is_reading_ = true;
  unlocked([&] {
    text = lines_.take_block(block.text, kBlockSize);
    block.file_position = input_.file_position();
  });
  is_reading_ = false;
  has_ended_ = has_ended_ || text.empty();
  announce_change();
  unlocked([&] { extract_block(text, worker.extractor, block); });
  block.state = Block::State::ready;
  announce_change();
  return true;
}

void ParallelExtractor::help(Worker& worker) {
  std::unique_lock lock(mutex_);
  while (!has_ended_) {
    if (!try_to_prepare_block(worker, lock)) await_change(lock);
  }
}

const Block* ParallelExtractor::next(Extractor& account) {
  std::unique_lock lock(mutex_);
  if (given_ != nullptr) given_->state = Block::State::free;
  announce_change();
  while (queue_.empty() || queue_.front()->state != Block::State::ready) {
    if (!try_to_prepare_block(workers_.front(), lock)) await_change(lock);
  }
  const Block& block = *(given_ = queue_.front());
  queue_.pop_front();
  try {
    if (block.failure) std::rethrow_exception(block.failure);
  } catch (const Error& error) {
    if (error.where().line == 0) throw;
    // The reader has not counted the lines of the blocks.
    throw Error({error.where().file, account.lines() + 1}, error.cause(), error.hint());
  }
  account.add_skipped(block.skipped, block.lines);
  return block.lines == 0 ? nullptr : &block;
}

}  // namespace edgeutils::cmsketch
