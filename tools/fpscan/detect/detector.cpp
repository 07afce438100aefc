#include "tools/fpscan/detect/detector.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/units.h"
#include "tools/fpscan/detect/clues.h"
#include "tools/fpscan/detect/judge.h"
#include "tools/fpscan/detect/names.h"
#include "tools/fpscan/detect/victim.h"

namespace edgeutils::fpscan {
namespace {

constexpr int kMaxRejections = 12;

// Takes the suspects apart into groups, largest first, and keeps those that make a flood.
class Investigation {
 public:
  Investigation(const Scene& scene, const DetectorOptions& options)
      : scene_(scene),
        options_(options),
        lookups_(scene.with_role(Role::lookup)),
        spare_(scene.baseline() | scene.with_role(Role::conversation) |
               scene.with_role(Role::stream)) {}

  std::vector<Measured> run() {
    spare_ |= lookups_;
    examine(scene_.with_role(Role::suspect), false);
    if (scene_.weights().of(lookups_) > scene_.weights().of(scene_.live()) / 10) {
      spare_ -= lookups_;
      examine(lookups_, true);
    }
    if (!amount_to_flood(flood_)) flood_.clear();
    return std::move(flood_);
  }

  [[nodiscard]] const Bitset& spare() const { return spare_; }

 private:
  void examine(Bitset suspects, bool of_lookups) {
    for (int rejections = 0; rejections < kMaxRejections && worth_examining(suspects);) {
      std::optional<Candidate> candidate = largest_candidate(
          scene_, suspects, spare_, flood_.empty() ? nullptr : &flood_[0].candidate.fingerprint);
      if (!candidate || !candidate->members.any()) return;
      Measured group{.traits = measure(scene_, *candidate, options_.min_seconds),
                     .of_lookups = of_lookups};
      group.candidate = std::move(*candidate);
      suspects -= group.candidate.members;
      if (flood_.empty() ? has_flood_shape(group, scene_.has_baseline())
                         : belongs_to(flood_, group, scene_.has_baseline())) {
        spare_ -= group.candidate.members;
        flood_.push_back(std::move(group));
      } else {
        ++rejections;
      }
    }
  }

  [[nodiscard]] bool worth_examining(const Bitset& suspects) const {
    const double least = flood_.empty() ? 0.003 * scene_.weights().of(scene_.live())
                                        : 0.003 * flood_[0].traits.packets;
    return flood_.size() < kMaxVectorsPerVictim &&
           suspects.count() >= (flood_.empty() ? kFewestSamples : kFewestFurtherSamples) &&
           scene_.weights().of(suspects) >= least;
  }

  const Scene& scene_;
  const DetectorOptions& options_;
  Bitset lookups_;
  Bitset spare_;
  std::vector<Measured> flood_;
};

// A SYN with options, as operating systems send them, and nothing odd in the fingerprint.
bool resembles_any_handshake(const Scene& scene, const Candidate& candidate) {
  const Fingerprint& fingerprint = candidate.fingerprint;
  if (fingerprint.exactly(Field::tcp_flags) != std::uint32_t{packet::kTcpSyn} ||
      !fingerprint.sources.empty() || fingerprint.find(Field::tcp_sequence) != nullptr ||
      fingerprint.find(Field::source_port) != nullptr) {
    return false;
  }
  const Condition with_options{Field::tcp_header_length, {32, 60}, true};
  return scene.select(candidate.members, with_options).count() > candidate.members.count() / 100;
}

// Empty if the group can be blocked.
std::string reason_to_limit(const Scene& scene, const Measured& group, const Bitset& spare) {
  const Candidate& candidate = group.candidate;
  if (candidate.collateral > kTolerableCollateral) {
    return fmt::format("no field separates it from users: blocking would drop {} of their traffic",
                       format_share(candidate.collateral));
  }
  // Unless we have seen users who could have been hit, that none was hit means nothing.
  Fingerprint peers{.protocol = candidate.fingerprint.protocol};
  if (resembles_any_handshake(scene, candidate)) {
    peers.set({Field::tcp_flags, {packet::kTcpSyn}});
    if (scene.select(spare, peers).count() >= 10) return "";
    return "it looks like users' own SYNs, and too few of those were seen to tell them apart";
  }
  const bool broad = group.of_lookups || prior_of(candidate.fingerprint) > 0.05;
  const bool vouched =
      scene.has_baseline() || (!group.of_lookups && scene.select(spare, peers).count() >= 100);
  if (!broad || vouched) return "";
  return "users may send just the same, and too few were seen to tell; a --baseline would show";
}

RateLimit limit_for(const Scene& scene, const Measured& group, std::string reason) {
  const Traits& traits = group.traits;
  const double rate = traits.packets_per_second();
  const double live_users =
      scene.weights().of_both(group.candidate.hits, scene.live()) / traits.seconds;
  const double usual_users = traits.baseline_share * rate * (1 - traits.share) / traits.share;
  // Where each source sends many times what a user does, a limit per source leaves users untouched.
  const double per_source = rate / traits.sources;
  const bool repeats = traits.samples >= 8 * traits.sources;
  if (repeats && per_source >= 200)
    return {"ip.src", round_limit(per_source / 20), std::move(reason)};
  const double room = std::max({3 * live_users, 3 * usual_users, std::min(rate / 10, 1000.0)});
  return {"ip.dst", round_limit(room), std::move(reason)};
}

// Only a first fragment has ports, so no rule names them; the name can.
std::string name_for(const Scene& scene, const Measured& group) {
  Fingerprint named = group.candidate.fingerprint;
  if (named.exactly(Field::fragmented) == 1U) {
    const Bitset firsts =
        group.candidate.members.filtered([&](std::size_t i) { return scene[i].is_udp(); });
    if (auto port = shared_values(scene, firsts, Field::source_port, 1, 0.9))
      named.set(std::move(*port));
  }
  return name_of(named, group.traits.sources >= 10);
}

std::vector<FloodVector> detect_flood(const Scene& scene, const DetectorOptions& options) {
  Investigation investigation(scene, options);
  std::vector<FloodVector> vectors;
  double pps = 0;
  double bps = 0;
  for (const Measured& group : investigation.run()) {
    const Fingerprint& fingerprint = group.candidate.fingerprint;
    vectors.push_back(
        {fingerprint, group.traits, name_for(scene, group), group.candidate.collateral});
    if (std::string reason = reason_to_limit(scene, group, investigation.spare());
        !reason.empty()) {
      vectors.back().limit = limit_for(scene, group, std::move(reason));
    }
    pps += group.traits.packets_per_second();
    bps += group.traits.bits_per_second();
  }
  if (!options.thresholds.passed_by(pps, bps)) vectors.clear();
  return vectors;
}

}  // namespace

std::vector<FloodVector> detect_floods(std::span<const Sample> samples,
                                       std::span<const Sample> baseline,
                                       const DetectorOptions& options) {
  std::vector<FloodVector> vectors;
  std::vector<Prefix> settled;
  for (const Prefix& victim : likely_victims(samples, kFewestSamples)) {
    const std::vector<FloodVector> found =
        detect_flood(Scene(samples, baseline, victim, settled), options);
    if (!found.empty()) settled.push_back(victim);
    vectors.insert(vectors.end(), found.begin(), found.end());
  }
  return vectors;
}

}  // namespace edgeutils::fpscan
