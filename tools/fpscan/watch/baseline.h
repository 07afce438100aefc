#pragma once

#include <deque>
#include <span>
#include <vector>

#include "common/base/units.h"
#include "common/sketch/hash.h"
#include "tools/fpscan/engine/observation.h"

namespace edgeutils::fpscan {

// A bounded sample of ordinary traffic: what was given, and what is learnt from calm seconds. Each
// second teaches only a little, so a flood that goes unnoticed is slow to become ordinary.
template <typename Sample>
class LearntBaseline {
 public:
  static constexpr std::size_t kCapacity = 8192;  // Of each of the two parts.

  explicit LearntBaseline(const std::vector<Sample>& given)
      : samples_(copies_of(rows_of(given), kCapacity)), given_(samples_.size()) {}

  // They are learnt after `probation`, unless forget_recent() is called before.
  void offer(const Rows& rows, Duration now, Duration probation) {
    for (; !waiting_.empty() && now - waiting_.front().offered >= probation; waiting_.pop_front()) {
      for (Sample& sample : waiting_.front().samples) learn(std::move(sample));
    }
    const bool full = samples_.size() == given_ + kCapacity;
    waiting_.push_back({now, copies_of(rows, full ? kBatchWhenFull : kBatchWhileFilling)});
  }
  void forget_recent() { waiting_.clear(); }

  void learn(Sample sample) {
    if (samples_.size() < given_ + kCapacity) {
      samples_.push_back(std::move(sample));
    } else {
      samples_[given_ + hash_word(++replaced_) % kCapacity] = std::move(sample);
    }
  }

  [[nodiscard]] std::span<const Sample> samples() const { return samples_; }
  [[nodiscard]] std::span<const Sample> learnt() const { return samples().subspan(given_); }

 private:
  static constexpr std::size_t kBatchWhileFilling = 512;
  static constexpr std::size_t kBatchWhenFull = 32;  // Half is then forgotten in three minutes.

  struct Batch {
    Duration offered;
    std::vector<Sample> samples;
  };

  static std::vector<Sample> copies_of(const Rows& rows, std::size_t most) {
    std::vector<Sample> copies;
    for (const Observation* row : draw_evenly(rows, most)) {
      copies.emplace_back(static_cast<const Sample&>(*row)).weight = 1;
    }
    return copies;
  }

  std::vector<Sample> samples_;
  std::size_t given_;
  std::deque<Batch> waiting_;
  std::uint64_t replaced_ = 0;
};

}  // namespace edgeutils::fpscan
