#pragma once

#include <deque>
#include <span>
#include <vector>

#include "tools/fpscan/watch/baseline.h"
#include "tools/fpscan/watch/state_file.h"
#include "tools/fpscan/watch/watcher.h"

namespace edgeutils::fpscan {

// A watcher that keeps a front end's samples, by the tick and in its baseline.
template <typename Sample>
class SampleWatcher : public Watcher {
 public:
  // Takes up what an earlier watcher learnt, and from now on keeps the file up to date.
  void keep_state(StateFile file) {
    std::vector<Sample> stored;
    const bool is_whole = file.load([&](std::string_view line) {
      const std::optional<Sample> sample = Sample::from_line(line);
      if (sample) stored.push_back(*sample);
      return sample.has_value();
    });
    if (!is_whole) stored.clear();
    for (Sample& sample : stored) baseline_.learn(std::move(sample));
    state_ = std::move(file);
  }

  // Looks at what is left. The end of the input is not the end of a flood, so rules stay.
  void finish() {
    close_tick();
    save_state();
  }

 protected:
  SampleWatcher(const WatchOptions& options, Pace pace, const std::vector<Sample>& baseline,
                Announce announce)
      : Watcher(options, pace, std::move(announce)), baseline_(baseline) {}

  virtual std::vector<Sample> take_samples() = 0;  // Those since the last call.
  virtual Detection detect(std::span<Sample> window, std::span<const Sample> baseline) = 0;

 private:
  static constexpr std::size_t kMostSamples = 32768;

  Rows take_tick(std::size_t kept) final {
    // The copy gives back the room that the sampler had reserved.
    const std::vector<Sample> taken = take_samples();
    samples_ += ticks_.emplace_back(taken).size();
    for (; ticks_.size() > kept || samples_ > kMostSamples; ticks_.pop_front()) {
      samples_ -= ticks_.front().size();
    }
    return rows_of(ticks_.back());
  }

  Window analyse(std::size_t ticks) final {
    window_.clear();
    for (auto tick = ticks_.end() - std::min(ticks, ticks_.size()); tick != ticks_.end(); ++tick) {
      window_.insert(window_.end(), tick->begin(), tick->end());
    }
    return {rows_of(window_), rows_of(std::span(window_).last(ticks_.back().size())),
            detect(window_, baseline_.samples())};
  }

  void offer(const Rows& rows, Duration probation) final {
    baseline_.offer(rows, now(), probation);
    if (state_ && state_->is_due(now())) save_state();
  }
  void forget_recent() final { baseline_.forget_recent(); }

  void save_state() {
    if (!state_ || baseline_.learnt().empty()) return;
    std::vector<std::string> lines;
    for (const Sample& sample : baseline_.learnt()) lines.push_back(sample.to_line());
    state_->save(lines, now());
  }

  std::optional<StateFile> state_;
  std::deque<std::vector<Sample>> ticks_;  // Newest last.
  std::size_t samples_ = 0;
  std::vector<Sample> window_;
  LearntBaseline<Sample> baseline_;
};

}  // namespace edgeutils::fpscan
