#include "tools/fpscan/watch/rule_book.h"

#include <algorithm>
#include <utility>

namespace edgeutils::fpscan {
namespace {

constexpr double kEnoughCoverage = 0.997;

bool is_spared(const Sample& sample) {
  return sample.role == Role::conversation || sample.role == Role::stream;
}

using Matches = std::vector<const Sample*>;

Matches suspects_matching(const Fingerprint& fingerprint, std::span<const Sample> window) {
  Matches matches;
  for (const Sample& sample : window) {
    if (!is_spared(sample) && !sample.out_of_reach && fingerprint.matches(sample)) {
      matches.push_back(&sample);
    }
  }
  return matches;
}

// 0 of no samples.
double share_matching(const Fingerprint& fingerprint, const Matches& samples) {
  const double count = std::count_if(samples.begin(), samples.end(), [&](const Sample* sample) {
    return fingerprint.matches(*sample);
  });
  return count / std::max<std::size_t>(samples.size(), 1);
}

bool hurts_users(const Fingerprint& fingerprint, std::span<const Sample> window) {
  return std::any_of(window.begin(), window.end(), [&](const Sample& sample) {
    return sample.role == Role::conversation && fingerprint.matches(sample);
  });
}

}  // namespace

bool RuleBook::note(const FloodVector& vector, const Finding& finding,
                    std::span<const Sample> window, bool strong) {
  const Matches members = suspects_matching(vector.fingerprint, window);
  Matches uncovered = members;
  for (Entry& entry : active_) {
    const std::size_t covered = std::erase_if(
        uncovered, [&](const Sample* sample) { return entry.fingerprint.matches(*sample); });
    if (covered == 0 || 50 * covered < members.size()) continue;
    entry.hold.trigger(Duration(vector.traits.last_ns));
    if (2 * covered > members.size()) entry.finding.evidence = finding.evidence;
  }
  if (!strong) return false;
  if (uncovered.size() < 3 || uncovered.size() < (1 - kEnoughCoverage) * members.size()) {
    return refine(vector, finding, window);
  }
  add(vector, finding, window);
  return true;
}

// A rule made in haste from few samples gives way, once, to one that blocks and spares users.
bool RuleBook::refine(const FloodVector& vector, const Finding& finding,
                      std::span<const Sample> window) {
  if (vector.limit || vector.traits.samples < 200) return false;
  const auto is_same = [&](const Entry& entry) {
    return entry.finding.id == finding.id && !entry.finding.limit;
  };
  if (std::any_of(active_.begin(), active_.end(), is_same)) return false;
  for (Entry& entry : active_) {
    if (entry.refined || !(entry.finding.limit || hurts_users(entry.fingerprint, window))) continue;
    if (share_matching(vector.fingerprint, suspects_matching(entry.fingerprint, window)) < 0.95) {
      continue;
    }
    entry = {vector.fingerprint, finding, entry.hold, true};
    return true;
  }
  return false;
}

void RuleBook::add(const FloodVector& vector, const Finding& finding,
                   std::span<const Sample> window) {
  Entry added{vector.fingerprint, finding, HoldDown(hold_)};
  const Matches members = suspects_matching(vector.fingerprint, window);
  const auto earlier = std::find_if(released_.begin(), released_.end(), [&](const Entry& entry) {
    return share_matching(entry.fingerprint, members) >= 0.5;
  });
  if (earlier != released_.end()) {
    added.hold = earlier->hold;
    released_.erase(earlier);
  }
  std::erase_if(active_, [&](const Entry& entry) {
    const bool weaker = finding.limit && !entry.finding.limit;
    const bool replaced =
        entry.finding.id == finding.id ||
        (!weaker &&
         share_matching(vector.fingerprint, suspects_matching(entry.fingerprint, window)) == 1);
    if (replaced && entry.hold.hold() > added.hold.hold()) added.hold = entry.hold;
    return replaced;
  });
  added.hold.trigger(Duration(vector.traits.last_ns));
  if (active_.size() == kMaxWatchRules) {
    active_.erase(
        std::min_element(active_.begin(), active_.end(), [](const auto& a, const auto& b) {
          return a.hold.release_time() < b.hold.release_time();
        }));
  }
  active_.push_back(std::move(added));
}

void RuleBook::sustain(std::span<const Sample> recent, Duration duration,
                       const Thresholds& thresholds) {
  for (Entry& entry : active_) {
    if (entry.finding.limit) continue;
    const Matches matches = suspects_matching(entry.fingerprint, recent);
    double packets = 0;
    double bits = 0;
    for (const Sample* sample : matches) {
      packets += sample->weight;
      bits += 8 * sample->weight * sample->wire_length;
    }
    const double seconds = to_seconds(duration);
    if (matches.size() >= 3 && 20 * matches.size() >= recent.size() &&
        thresholds.passed_by(packets / seconds, bits / seconds)) {
      entry.hold.trigger(Duration(matches.back()->time_ns));
    }
  }
}

bool RuleBook::expire(Duration now) {
  const auto is_over = [&](const Entry& entry) { return !entry.hold.active(now); };
  std::copy_if(active_.begin(), active_.end(), std::back_inserter(released_), is_over);
  std::erase_if(released_, [&](const Entry& entry) { return entry.hold.forgotten(now); });
  if (released_.size() > kMaxWatchRules) {
    released_.erase(released_.begin(), released_.end() - kMaxWatchRules);
  }
  return std::erase_if(active_, is_over) > 0;
}

std::vector<Finding> RuleBook::findings() const {
  std::vector<Finding> findings;
  findings.reserve(active_.size());
  for (const Entry& entry : active_) findings.push_back(entry.finding);
  return findings;
}

}  // namespace edgeutils::fpscan
