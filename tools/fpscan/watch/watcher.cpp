#include "tools/fpscan/watch/watcher.h"

#include <algorithm>
#include <utility>

#include "tools/fpscan/detect/evidence.h"
#include "tools/fpscan/detect/roles.h"

namespace edgeutils::fpscan {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kSamplesPerTick = 3072;
// The window is as short as gives enough samples, within these bounds.
constexpr std::size_t kEnoughSamples = 4096;
constexpr std::size_t kLongestWindow = 10;
constexpr std::size_t kSamplesToShowRise = 40;
// Frames reach us in batches, so a silence this short may only be the next batch on its way.
constexpr Duration kDeliveryDelay = 300ms;
// A frame older than this is not late: the input's clock has stepped back.
constexpr Duration kLatestFrame = 1s;
constexpr Duration kLesson = 1s;
// Traffic that has a flood's shape, but stays below the thresholds this long, is ordinary here.
constexpr Duration kBenefitOfDoubt = 60s;
// A flood that has a rule keeps it down to this part of the thresholds.
constexpr double kHysteresis = 4;

SamplerOptions for_one_tick(SamplerOptions options) {
  options.capacity = kSamplesPerTick;
  return options;
}

bool flood_passes(std::span<const FloodVector> vectors, const Prefix& victim,
                  const Thresholds& thresholds, double factor) {
  double pps = 0;
  double bps = 0;
  for (const FloodVector& vector : vectors) {
    if (vector.fingerprint.victim != victim) continue;
    pps += vector.traits.packets_per_second();
    bps += vector.traits.bits_per_second();
  }
  return thresholds.passed_by(factor * pps, factor * bps);
}

double packets_in(std::span<const Sample> tick) {
  double packets = 0;
  for (const Sample& sample : tick) packets += sample.weight;
  return packets;
}

bool could_hold_flood(std::span<const Sample> tick, const Thresholds& thresholds) {
  double bytes = 0;
  for (const Sample& sample : tick) bytes += sample.weight * sample.wire_length;
  const double scale = kHysteresis / to_seconds(kWatchTick);
  return thresholds.passed_by(scale * packets_in(tick), scale * 8 * bytes);
}

}  // namespace

Watcher::Watcher(WatchOptions options, std::function<void(const Announcement&)> announce)
    : options_(std::move(options)),
      announce_(std::move(announce)),
      sampler_(for_one_tick(options_.sampler)),
      baseline_(std::exchange(options_.baseline, {})),
      rules_(options_.hold) {}

void Watcher::add(std::span<const packet::Frame> frames) {
  for (const packet::Frame& frame : frames) {
    reach(frame.time_ns);
    timed_.emplace_back(frame).time_ns = now_.count();
  }
  sample_timed_frames();
}

void Watcher::sample_timed_frames() {
  sampler_.add(timed_);
  timed_.clear();
}

void Watcher::reach(std::int64_t time_ns) {
  const Duration time(time_ns);
  if (!input_epoch_ || time - *input_epoch_ < now_ - kLatestFrame) input_epoch_ = time - now_;
  advance_to(time - *input_epoch_);
  last_input_ = now_;
  idle_ = {};
}

void Watcher::waited(Duration duration) {
  idle_ += duration;
  advance_to(last_input_ + idle_ - kDeliveryDelay);
}

void Watcher::advance_to(Duration time) {
  constexpr Duration kLatestTime = Duration::max() / 2;
  time = std::min(time, kLatestTime);
  while (time >= tick_end_) {
    now_ = tick_end_;
    close_tick();
    // Once nothing is left to analyse or withdraw, a gap in the input is crossed in one step.
    const bool idle = std::all_of(ticks_.begin(), ticks_.end(), [](auto& t) { return t.empty(); });
    tick_end_ += idle && rules_.empty() ? std::max(time - now_, kWatchTick) : kWatchTick;
  }
  now_ = std::max(now_, time);
}

void Watcher::finish() { close_tick(); }

void Watcher::close_tick() {
  sample_timed_frames();
  if (ticks_.size() == kLongestWindow) ticks_.pop_front();
  ticks_.push_back(sampler_.take());
  bool changed = !ticks_.back().empty() && analyse();
  changed = rules_.expire(now_) || changed;
  const Cadence::Turn turn = cadence_.take_turn(now_, changed);
  if (turn == Cadence::Turn::silent) return;
  announce_({rules_.findings(), now_, input_epoch_ ? (*input_epoch_ + now_).count() : 0,
             turn == Cadence::Turn::news});
}

std::vector<Sample> Watcher::recent_samples() const {
  std::size_t count = 0;
  double packets = 0;
  auto first = ticks_.end();
  while (first != ticks_.begin() && count < kEnoughSamples) {
    const double earlier = packets_in(*(first - 1));
    // What came before a sharp rise would only dilute it.
    if (count >= kSamplesToShowRise && earlier < 0.6 * packets / (ticks_.end() - first)) break;
    packets += earlier;
    count += (--first)->size();
  }
  std::vector<Sample> window;
  window.reserve(count);
  for (; first != ticks_.end(); ++first) window.insert(window.end(), first->begin(), first->end());
  return window;
}

bool Watcher::analyse() {
  const bool lesson_due = rules_.empty() && now_ >= next_lesson_;
  if (!lesson_due && !could_hold_flood(ticks_.back(), options_.thresholds)) return false;
  std::vector<Sample> window = recent_samples();
  assign_roles(window);
  const std::vector<FloodVector> vectors =
      detect_floods(window, baseline_.samples(), {.min_seconds = to_seconds(kWatchTick)});
  if (vectors.empty()) {
    last_without_vectors_ = now_;
  } else if (now_ - last_without_vectors_ <= kLesson + kWatchTick) {
    baseline_.forget_recent();  // It may hold their first packets.
  }

  rules_.sustain(std::span(window).last(ticks_.back().size()), kWatchTick, options_.thresholds);

  bool changed = false;
  const Report report = vectors.empty() ? Report{} : describe(vectors, window, options_.allowed);
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const Prefix& victim = vectors[i].fingerprint.victim;
    const bool over = now_ - Duration(vectors[i].traits.last_ns) >= options_.hold;
    if (over || !flood_passes(vectors, victim, options_.thresholds, kHysteresis)) continue;
    const bool strong = flood_passes(vectors, victim, options_.thresholds, 1);
    changed = rules_.note(vectors[i], report.findings[i], window, strong) || changed;
  }
  if (!rules_.empty()) {
    baseline_.forget_recent();
    last_without_vectors_ = now_;
  } else if (lesson_due) {
    learn(std::move(window), vectors);
  }
  return changed;
}

void Watcher::learn(std::vector<Sample> window, std::span<const FloodVector> weak_vectors) {
  if (now_ - last_without_vectors_ >= kBenefitOfDoubt) weak_vectors = {};
  std::erase_if(window, [&](const Sample& sample) {
    const auto holds = [&](const FloodVector& each) { return each.fingerprint.matches(sample); };
    return Duration(sample.time_ns) < now_ - kLesson ||
           (sample.role != Role::conversation &&
            std::any_of(weak_vectors.begin(), weak_vectors.end(), holds));
  });
  baseline_.offer(window, now_);
  next_lesson_ = now_ + kLesson;
}

}  // namespace edgeutils::fpscan
