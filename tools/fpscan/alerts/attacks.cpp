#include "tools/fpscan/alerts/attacks.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/address.h"
#include "common/base/text.h"
#include "common/sketch/hash.h"
#include "common/time/timestamp.h"
#include "tools/fpscan/report/render.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kMostTimelineCounts = 8 * kTimelineSteps;
constexpr std::size_t kMostVectorsKept = 200;

// A flood that spreads from an address to its network is still one attack.
bool is_same_victim(const std::string& a, const std::string& b) {
  const std::optional<Prefix> first = to_prefix(a);
  const std::optional<Prefix> second = to_prefix(b);
  if (!first || !second) return a == b || a.empty() || b.empty();
  return first->contains(second->address) || second->contains(first->address);
}

bool is_same_rule(const Finding& a, const Finding& b) {
  return a.id == b.id && a.expression == b.expression && action_text(a) == action_text(b);
}

void raise_peak(Volume& peak, const Volume& volume, double seconds) {
  if (seconds <= 0) return;
  peak = {std::max(peak.count, volume.count / seconds),
          std::max(peak.bytes, volume.bytes / seconds)};
}

void add_to_vector(Attack& attack, const Finding& finding, const Volume& volume,
                   const TickSummary& tick) {
  auto vector = std::ranges::find(attack.vectors, finding.id,
                                  [](const Attack::Vector& each) { return each.finding.id; });
  if (vector == attack.vectors.end()) {
    if (attack.vectors.size() == kMostVectorsKept) return;
    vector = attack.vectors.emplace(vector);
  }
  vector->finding = finding;
  vector->traffic.add(volume, tick.length);
  if (volume.count > 0) vector->active += tick.length;
  vector->timeline.add(attack.length - tick.length, tick.length, volume.count);
}

}  // namespace

void Timeline::add(Duration from, Duration length, double count) {
  while (static_cast<std::size_t>((from + length) / step_) >= kMostTimelineCounts) {
    std::vector<double> halved((counts_.size() + 1) / 2);
    for (std::size_t i = 0; i < counts_.size(); ++i) halved[i / 2] += counts_[i];
    counts_ = std::move(halved);
    step_ *= 2;
  }
  const auto first = static_cast<std::size_t>(from / step_);
  const std::size_t steps = std::max<std::size_t>(length / step_, 1);
  counts_.resize(std::max(counts_.size(), first + steps));
  for (std::size_t i = 0; i < steps; ++i) counts_[first + i] += count / static_cast<double>(steps);
}

// Each count is spread evenly over its step, so that the two lengths of step leave no ripple.
std::vector<double> Timeline::steps_until(Duration end) const {
  std::vector<double> steps(kTimelineSteps);
  const double width = to_seconds(end) / to_seconds(step_) / kTimelineSteps;
  for (std::size_t part = 0; part < kTimelineSteps; ++part) {
    const double from = width * static_cast<double>(part);
    for (auto i = static_cast<std::size_t>(from); i < counts_.size(); ++i) {
      const auto at = static_cast<double>(i);
      if (at >= from + width) break;
      steps[part] += counts_[i] * (std::min(at + 1, from + width) - std::max(at, from));
    }
  }
  return steps;
}

void Traffic::add(const Volume& volume, Duration length) {
  const bool is_first = total.count == 0;
  total += volume;
  this_second += volume;
  this_second_length += length;
  const bool is_whole = this_second_length >= std::chrono::seconds(1);
  if (is_whole || is_first) raise_peak(peak, this_second, to_seconds(this_second_length));
  if (!is_whole) return;
  this_second = {};
  this_second_length = {};
}

Report Attack::report() const {
  Report result{.start_ns = start_ns, .seconds = to_seconds(length)};
  for (const Vector& vector : vectors) {
    Finding& finding = result.findings.emplace_back(vector.finding);
    const Volume& total = vector.traffic.total;
    Evidence& evidence = finding.evidence;
    for (SourceCount& source : finding.top_sources) {
      source.count *= total.count / std::max(evidence.count, 1.0);
    }
    evidence.count = total.count;
    evidence.bytes = total.bytes;
    evidence.peak = vector.traffic.peak.count;
    evidence.seconds = vector.active == Duration{} ? result.seconds : to_seconds(vector.active);
    evidence.share = total.count / std::max(all_count, 1.0);
    finding.timeline = vector.timeline.steps_until(length);
  }
  result.other_timeline = other.steps_until(length);
  return result;
}

bool is_attack_id(std::string_view text) {
  constexpr std::string_view kShape = "########T######Z-########";
  return std::ranges::equal(text, kShape, [](char given, char wanted) {
    return wanted == '#' ? std::isxdigit(static_cast<unsigned char>(given)) != 0 : given == wanted;
  });
}

std::size_t AttackTracker::find_or_start(const Finding& finding, const TickSummary& tick) {
  for (std::size_t i = 0; i < attacks_.size(); ++i) {
    if (is_same_victim(attacks_[i].victim, finding.victim)) return i;
  }
  const std::int64_t start_ns = tick.time_ns - tick.length.count();
  std::string time = format_timestamp(Timestamp(Duration(start_ns)));
  std::erase_if(time, [](char each) { return each == '-' || each == ':'; });
  const auto hash = static_cast<std::uint32_t>(hash_key(watcher_name_ + " " + finding.victim));
  attacks_.push_back({.id = fmt::format("{}-{:08x}", time, hash),
                      .victim = finding.victim,
                      .start_ns = start_ns,
                      .began = tick.elapsed - tick.length});
  return attacks_.size() - 1;
}

std::vector<AttackEvent> AttackTracker::follow(const TickSummary& tick) {
  std::vector<std::vector<std::size_t>> findings_of(attacks_.size());
  double other_count = tick.all.count;
  for (std::size_t i = 0; i < tick.findings.size(); ++i) {
    const std::size_t attack = find_or_start(tick.findings[i], tick);
    findings_of.resize(attacks_.size());
    findings_of[attack].push_back(i);
    other_count -= tick.matched.at(i).count;
  }
  std::vector<AttackEvent> events;
  for (std::size_t number = 0; number < attacks_.size(); ++number) {
    Attack& attack = attacks_[number];
    attack.length = tick.elapsed - attack.began;
    attack.all_count += tick.all.count;
    attack.other.add(attack.length - tick.length, tick.length, std::max(other_count, 0.0));
    const std::vector<Finding> before = std::exchange(attack.rules, {});
    Volume volume;
    for (const std::size_t i : findings_of[number]) {
      add_to_vector(attack, attack.rules.emplace_back(tick.findings[i]), tick.matched[i], tick);
      volume += tick.matched[i];
    }
    attack.traffic.add(volume, tick.length);
    if (std::ranges::is_permutation(before, attack.rules, is_same_rule)) continue;
    using Kind = AttackEvent::Kind;
    const Kind kind = attack.rules.empty() ? Kind::end : Kind::change;
    events.push_back({before.empty() ? Kind::start : kind, attack});
  }
  std::erase_if(attacks_, [](const Attack& attack) { return attack.rules.empty(); });
  return events;
}

}  // namespace edgeutils::fpscan
