#include "tools/fpscan/detect/vector_search.h"

#include <utility>

#include "tools/fpscan/detect/clues.h"

namespace edgeutils::fpscan {
namespace {

constexpr double kBroadPrior = 0.05;
constexpr double kNearlyAll = 0.999;

// A fingerprint of each protocol that has a fair part of the suspects.
std::vector<Fingerprint> roots_of(const Scene& scene, const Bitset& suspects) {
  Tally protocols(256);
  suspects.for_each([&](std::size_t i) { protocols.add(scene[i].protocol, scene.weights()[i]); });
  const double total = scene.weights().of(suspects);
  std::vector<Fingerprint> roots;
  for (const Tally::Entry& entry : protocols.heaviest(4)) {
    if (entry.weight >= total / 20) roots.push_back({scene.victim(), entry.key});
  }
  if (protocols.entries().size() > 16) roots.push_back({scene.victim(), std::nullopt});
  return roots;
}

std::optional<Fingerprint> identify(const Scene& scene, const Bitset& suspects) {
  std::optional<Fingerprint> best;
  double best_score = 0;
  const miner::Goal goal{.wanted = suspects,
                         .spare = Bitset(scene.size()),
                         .collateral_cost = 0,
                         .broad_prior = kBroadPrior,
                         .min_coverage = 0.02};
  for (const Fingerprint& root : roots_of(scene, suspects)) {
    const Bitset focus = scene.select(suspects, root);
    if (scene.weights().of(focus) <= best_score * scene.weights().of(suspects)) continue;
    const Clues clues(scene, root, focus, focus, Clues::Purpose::identify, 0.02);
    const auto pattern = miner::best_pattern(clues.items(), scene.weights(), goal,
                                             {.members = focus, .prior = prior_of(root)});
    if (pattern && pattern->score > best_score) {
      best = clues.applied(*pattern);
      best_score = pattern->score;
    }
  }
  return best;
}

// Adds what a person would expect to read in the rule, where the whole vector has it. This costs no
// coverage, and spares ordinary traffic of kinds that the sample happens to lack.
void add_shared_fields(const Scene& scene, const Bitset& members, Fingerprint& fingerprint) {
  struct Wish {
    Field field;
    std::size_t most_values;
    std::size_t min_samples;  // In fewer, a value may be shared by chance.
  };
  const bool tcp = fingerprint.protocol == packet::kProtocolTcp;
  const Wish wishes[] = {{Field::tcp_flags, 1, 0},
                         {Field::icmp_type, 1, 0},
                         {Field::source_port, tcp ? 4U : 1U, 0},
                         {Field::destination_port, 1, 0},
                         {Field::length, 1, 24}};
  for (const Wish& wish : wishes) {
    if (fingerprint.find(wish.field) != nullptr || members.count() < wish.min_samples) continue;
    if (auto shared = shared_values(scene, members, wish.field, wish.most_values, 0.997)) {
      fingerprint.set(std::move(*shared));
    }
  }
}

// A small vector has too few samples to show its ports among ordinary strays; the main one's help.
void borrow_ports(const Scene& scene, const Bitset& members, const Fingerprint& kin,
                  Fingerprint& fingerprint) {
  for (const Field field : {Field::source_port, Field::destination_port}) {
    const Condition* ports = kin.find(field);
    if (kin.protocol != fingerprint.protocol || ports == nullptr ||
        fingerprint.find(field) != nullptr)
      continue;
    if (scene.weights().of(scene.select(members, *ports)) >= 0.9 * scene.weights().of(members))
      fingerprint.set(*ports);
  }
}

// Among thousands of reflectors a few answer in ways that pass for a stream.
Bitset stray_streams(const Scene& scene, const Candidate& candidate) {
  const Bitset streams = (candidate.relatives & scene.live()).filtered([&](std::size_t i) {
    return scene[i].role == Role::stream;
  });
  const bool reflected = candidate.fingerprint.find(Field::source_port) != nullptr ||
                         candidate.fingerprint.exactly(Field::fragmented) == 1U;
  const double slack = reflected ? 0.1 + 4.0 / (candidate.members.count() + 4) : 0.002;
  const double limit = slack * scene.weights().of(candidate.members);
  return scene.weights().of(streams) <= limit ? streams : Bitset(scene.size());
}

// The best narrowing that keeps `min_coverage` of the candidate.
std::optional<Candidate> narrowed(const Scene& scene, const Candidate& wide, const Bitset& spare,
                                  double min_coverage, double broad_prior) {
  const Bitset among = wide.members | wide.hits;
  const Clues clues(scene, wide.fingerprint, wide.members, among, Clues::Purpose::narrow,
                    min_coverage);
  const miner::Goal goal{.wanted = wide.members,
                         .spare = spare,
                         .collateral_cost = 20,
                         .broad_prior = broad_prior,
                         .min_coverage = min_coverage,
                         .max_items = 4};
  const auto pattern = miner::best_pattern(clues.items(), scene.weights(), goal,
                                           {.members = among, .prior = prior_of(wide.fingerprint)});
  if (!pattern) return std::nullopt;
  return Candidate{clues.applied(*pattern), wide.members & pattern->members,
                   wide.hits & pattern->members, wide.relatives, pattern->collateral};
}

std::optional<Candidate> search_candidate(const Scene& scene, const Bitset& suspects,
                                          const Bitset& spare, const Fingerprint* kin) {
  std::optional<Fingerprint> fingerprint = identify(scene, suspects);
  if (!fingerprint) return std::nullopt;
  if (kin != nullptr) borrow_ports(scene, scene.select(suspects, *fingerprint), *kin, *fingerprint);
  add_shared_fields(scene, scene.select(suspects, *fingerprint), *fingerprint);
  Candidate wide{.fingerprint = *fingerprint,
                 .members = scene.select(suspects, *fingerprint),
                 .relatives = scene.select(spare, *fingerprint)};
  const Bitset strays = stray_streams(scene, wide);
  const Bitset truly_spare = spare - strays;
  wide.members |= strays;
  wide.relatives -= strays;
  wide.hits = wide.relatives;
  if (wide.hits.any()) {
    wide.collateral = scene.weights().of(wide.hits) / scene.weights().of(truly_spare);
  }
  if (!wide.hits.any() && prior_of(wide.fingerprint) < kBroadPrior / 20) return wide;

  // In sampled traffic more users are among the suspects, and should be shed.
  const bool sampled = scene.live().any() && scene[0].presampled;
  auto whole = narrowed(scene, wide, truly_spare, sampled ? 0.7 : 0.9, kBroadPrior);
  if (whole && whole->collateral <= kTolerableCollateral) return whole;
  // Perhaps a good part of it can be told from users; the rest comes up again later.
  auto part = narrowed(scene, wide, truly_spare, 0.3, 1e3);
  if (part && part->collateral <= kTolerableCollateral) return part;
  return whole ? whole : wide;
}

// The samples to spare that use the same UDP service as the fingerprint; none if it names none.
Bitset users_of_service(const Scene& scene, const Bitset& spare, const Fingerprint& fingerprint) {
  if (fingerprint.protocol != packet::kProtocolUdp || !fingerprint.sources.empty() ||
      !fingerprint.exactly(Field::destination_port)) {
    return Bitset(scene.size());
  }
  Fingerprint service{.protocol = fingerprint.protocol};
  for (const Field field : {Field::source_port, Field::destination_port}) {
    if (const Condition* ports = fingerprint.find(field)) service.set(*ports);
  }
  return scene.select(spare, service);
}

// The first word of payload that all of `members` have, and next to none of `users`.
std::optional<Condition> telling_payload(const Scene& scene, const Bitset& members,
                                         const Bitset& users) {
  for (int number = static_cast<int>(Field::payload0); number < kFieldCount; ++number) {
    auto word = shared_values(scene, members, static_cast<Field>(number), 1, kNearlyAll);
    if (word && 10 * scene.select(users, *word).count() < users.count()) return word;
  }
  return std::nullopt;
}

// Few of a service's users are seen, and the others send other lengths and bytes. So a flood on a
// port in use also gets the conditions that tell it from them and cost none of it.
void keep_clear_of_users(const Scene& scene, const Bitset& spare, Candidate& candidate) {
  constexpr std::size_t kFewestMembers = 200;  // In fewer, a bound may be met by chance.
  constexpr std::size_t kFewestUsers = 5;
  Fingerprint& fingerprint = candidate.fingerprint;
  const Bitset users = users_of_service(scene, spare - candidate.members, fingerprint);
  if (candidate.members.count() < kFewestMembers || users.count() < kFewestUsers) return;

  const auto add_if_free = [&](std::optional<Condition> condition) {
    if (!condition || 10 * scene.select(users, *condition).count() > 9 * users.count()) return;
    Bitset kept = scene.select(candidate.members, *condition);
    if (scene.weights().of(kept) < kNearlyAll * scene.weights().of(candidate.members)) return;
    const double hit_before = scene.weights().of(candidate.hits);
    candidate.members = std::move(kept);
    candidate.hits = scene.select(candidate.hits, *condition);
    if (hit_before > 0) candidate.collateral *= scene.weights().of(candidate.hits) / hit_before;
    fingerprint.set(std::move(*condition));
  };
  if (fingerprint.find(Field::length) == nullptr) {
    add_if_free(shared_range(scene, candidate.members, Field::length));
  }
  // Conditions are in the order of their fields, and those of the payload come last.
  if (!is_payload(fingerprint.conditions.back().field)) {
    add_if_free(telling_payload(scene, candidate.members, users));
  }
}

}  // namespace

std::optional<Candidate> largest_candidate(const Scene& scene, const Bitset& suspects,
                                           const Bitset& spare, const Fingerprint* kin) {
  std::optional<Candidate> candidate = search_candidate(scene, suspects, spare, kin);
  if (candidate) keep_clear_of_users(scene, spare, *candidate);
  return candidate;
}

}  // namespace edgeutils::fpscan
