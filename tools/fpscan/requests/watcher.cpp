#include "tools/fpscan/requests/watcher.h"

#include <algorithm>
#include <utility>

#include "common/sketch/hash.h"

namespace edgeutils::fpscan::requests {
namespace {

constexpr Duration kSecond = std::chrono::seconds(1);
constexpr Duration kLongestStep = std::chrono::minutes(1);
constexpr std::size_t kSamplesPerSecond = 512;
constexpr std::size_t kWindowSeconds = 10;
constexpr std::size_t kLearntSamples = 4096;
constexpr std::size_t kLessonsPerSecond = 32;

double share_of_flood(const Fingerprint& fingerprint, const std::vector<std::size_t>& suspects,
                      const std::vector<Sample>& window) {
  const auto matched = std::count_if(suspects.begin(), suspects.end(),
                                     [&](std::size_t i) { return fingerprint.matches(window[i]); });
  return static_cast<double>(matched) /
         static_cast<double>(std::max<std::size_t>(suspects.size(), 1));
}

}  // namespace

RequestWatcher::RequestWatcher(RequestWatchOptions options, Announce announce)
    : options_(std::move(options)),
      announce_(std::move(announce)),
      sampler_(kSamplesPerSecond),
      baseline_(std::exchange(options_.baseline, {})),
      given_(baseline_.size()) {}

void RequestWatcher::add(const http::Request& request, Duration time) {
  if (!offset_) offset_ = time - time % kSecond;
  // A leap of the log's clock counts once the next line confirms it; until then it is a bad date.
  const bool leaps = std::chrono::abs(time - *offset_ - now_) > kLongestStep;
  if (leaps && leap_ && std::chrono::abs(time - *leap_) <= kLongestStep) {
    if (time - *offset_ < now_) offset_ = time - second_end_;
    advance_to(time - *offset_);
  } else if (!leaps) {
    advance_to(time - *offset_);
  }
  leap_ = leaps ? std::optional(time) : std::nullopt;
  last_line_ = now_;
  idle_ = {};
  sampler_.add(request, *offset_ + now_);
}

void RequestWatcher::waited(Duration duration) {
  idle_ += duration;
  if (offset_) advance_to(last_line_ + idle_);
}

void RequestWatcher::advance_to(Duration time) {
  for (std::size_t closed = 0; time >= second_end_; ++closed) {
    // Across a long gap only the holds matter.
    if (closed > kWindowSeconds) second_end_ = time - time % kSecond;
    now_ = second_end_;
    close_second();
    second_end_ += kSecond;
  }
  now_ = std::max(now_, time);
}

void RequestWatcher::finish() {
  seconds_unexamined_ = kWindowSeconds;
  close_second();
}

bool RequestWatcher::any_active() const {
  return std::any_of(rules_.begin(), rules_.end(), [](const Rule& rule) { return rule.active; });
}

void RequestWatcher::close_second() {
  if (seconds_.size() == kWindowSeconds) {
    if (!any_active()) learn(std::move(seconds_.front()));
    seconds_.pop_front();
  }
  seconds_.push_back(sampler_.take());
  bool changed = !seconds_.back().empty() && analyse();
  for (Rule& rule : rules_) {
    if (!rule.active || rule.hold.active(now_)) continue;
    rule.active = false;
    changed = true;
    seconds_.clear();  // What is left of the flood must be neither learnt nor found again.
  }
  std::erase_if(rules_, [&](const Rule& rule) { return rule.hold.forgotten(now_); });
  const Cadence::Turn turn = cadence_.take_turn(now_, changed);
  if (turn != Cadence::Turn::silent) announce(turn == Cadence::Turn::news);
}

// Each second teaches at most a little, so a flood that goes unnoticed is slow to become ordinary.
void RequestWatcher::learn(std::vector<Sample> second) {
  const std::size_t lessons = std::min(second.size(), kLessonsPerSecond);
  for (std::size_t i = 0; i < lessons; ++i) {
    Sample& sample = second[i * second.size() / lessons];
    sample.weight = 1;
    if (baseline_.size() < given_ + kLearntSamples) {
      baseline_.push_back(std::move(sample));
    } else {
      baseline_[given_ + hash_word(++lessons_) % kLearntSamples] = std::move(sample);
    }
  }
}

bool RequestWatcher::analyse() {
  double weight = 0;
  for (const std::vector<Sample>& second : seconds_) {
    for (const Sample& sample : second) weight += sample.weight;
  }
  const bool rising = weight > 1.3 * usual_weight_;
  if (weight < Judge::kFewestRequests ||
      (!rising && !any_active() && ++seconds_unexamined_ < int{kWindowSeconds} / 2)) {
    return false;
  }
  seconds_unexamined_ = 0;
  std::vector<Sample> window;
  for (const auto& second : seconds_) window.insert(window.end(), second.begin(), second.end());
  const Detection detection = detect_request_floods(window, baseline_, options_.min_rate);
  if (detection.floods.empty()) usual_weight_ = weight;
  bool changed = false;
  for (const Flood& flood : detection.floods) changed = note(flood, window) || changed;
  return changed;
}

// Each analysis describes a flood a little differently, so rules stay for as long as they cover it.
bool RequestWatcher::note(const Flood& flood, const std::vector<Sample>& window) {
  if (flood.suspects.empty()) return false;
  // Stray ordinary requests that resemble it must not prolong a flood.
  const Duration seen =
      window[flood.suspects[flood.suspects.size() * 98 / 100]].time - offset_.value_or(Duration());
  const Duration last = std::min(now_, seen + kSecond);
  if (now_ - last >= options_.hold) return false;
  std::vector<std::size_t> uncovered = flood.suspects;
  HoldDown hold(options_.hold);
  for (Rule& rule : rules_) {
    const double share = share_of_flood(rule.fingerprint, flood.suspects, window);
    if (!rule.active && share >= 0.5 && rule.hold.hold() >= hold.hold()) hold = rule.hold;
    if (!rule.active || share < 0.05 || (rule.finding.limit && !flood.finding.limit)) continue;
    rule.hold.trigger(last);
    std::erase_if(uncovered, [&](std::size_t i) { return rule.fingerprint.matches(window[i]); });
  }
  if (uncovered.size() <= flood.suspects.size() / 50) return false;
  std::erase_if(rules_, [&](const Rule& rule) { return rule.finding.id == flood.finding.id; });
  if (rules_.size() == kMaxWatchRules) {
    rules_.erase(std::min_element(rules_.begin(), rules_.end(), [](const Rule& a, const Rule& b) {
      return a.hold.release_time() < b.hold.release_time();
    }));
  }
  hold.trigger(last);
  rules_.push_back({flood.fingerprint, flood.finding, hold});
  return true;
}

void RequestWatcher::announce(bool changed) {
  std::vector<Finding> findings;
  for (const Rule& rule : rules_) {
    if (rule.active) findings.push_back(rule.finding);
  }
  announce_(std::move(findings), offset_.value_or(Duration()) + now_, changed);
}

}  // namespace edgeutils::fpscan::requests
