#include "tools/fpscan/engine/harm.h"

#include <bit>
#include <cmath>

#include "tools/fpscan/engine/tally.h"

namespace edgeutils::fpscan {
namespace {

constexpr std::size_t kLongestRun = 16;  // Bytes of payload in one condition.
constexpr std::size_t kMostTerms = 64;

using Terms = std::uint64_t;  // A set of terms, by their places.

// A condition, or those on a run of bytes, which stay or go together.
struct Term {
  Pattern conditions;
  double length = 0;
};

// A row, by the terms that it fails.
struct Profile {
  Terms failed = 0;
  std::uint32_t client = 0;
  bool of_service = false;
};

class Chooser {
 public:
  Chooser(const FrontEnd& front_end, const Cluster& cluster)
      : front_end_(front_end),
        parameters_(front_end.parameters),
        kind_(cluster.rows[0]->kind),
        service_(front_end.service_of(kind_, cluster.description)),
        flood_(cluster.rows.size()),
        flood_size_(cluster.rows.size()) {
    split_into_terms(cluster);
    for (const Observation* row : cluster.rows) {
      // What differs in so many ways is other traffic, and no loss to a rule.
      if (const Terms failed = failed_by(*row); std::popcount(failed) <= 2) flood_.add(failed);
    }
  }

  void meet_users(const Rows& users, const Rows& unproven) {
    Tally clients(users.size() + unproven.size());
    Tally seen(users.size() + unproven.size());
    const auto meet = [&](const Observation& row, Terms failed) {
      const bool of_service =
          front_end_.compares(kind_, row.kind) && front_end_.matches(service_, row);
      const std::uint32_t client = clients.add(row.sender);
      if (!seen.add_is_first(row.sender + (2 * failed + of_service) * 0x9e3779b97f4a7c15)) return;
      if ((failed & required_) == 0 || of_service) users_.push_back({failed, client, of_service});
    };
    for (const Observation* row : users) {
      if (front_end_.is_needed(row->kind)) meet(*row, failed_by(*row));
    }
    for (const Observation* row : unproven) {
      if (row->kind == kind_ || front_end_.usual_share(row->kind, {}) < 1) continue;
      if (const Terms failed = failed_by(*row); std::popcount(failed) > 1) meet(*row, failed);
    }
    std::ranges::sort(users_, {}, &Profile::client);
    all_clients_ = clients.entries().size();
    service_clients_ = clients_hit(0).second;
  }

  // Drops terms for as long as that does not lower the score, the least useful first.
  [[nodiscard]] Block choose() const {
    Terms kept = terms_.size() == kMostTerms ? ~Terms{0} : (Terms{1} << terms_.size()) - 1;
    for (Terms before = ~kept; kept != before;) {
      before = kept;
      double best = score_of(before);
      for (Terms rest = before & ~required_; rest != 0; rest &= rest - 1) {
        const Terms fewer = before & ~(rest & -rest);
        if (const double score = score_of(fewer); score >= best) {
          best = score;
          kept = fewer;
        }
      }
    }
    const Pattern pattern = pattern_of(kept);
    const double blind_chance = front_end_.chance(kind_, service_, pattern, {});
    return {pattern,
            service_,
            {service_clients_, clients_hit(kept).second},
            harm_of(kept, chance_of(pattern)) <= parameters_.tolerable_harm,
            blind_chance <= parameters_.tolerable_harm};
  }

 private:
  void split_into_terms(const Cluster& cluster) {
    double previous = 0;
    for (const Condition& condition : cluster.description) {
      const Field& field = front_end_.fields()[condition.field];
      const double share = front_end_.matching({condition}, cluster.rows).size() / flood_size_;
      const bool continues = field.follows && !terms_.empty() &&
                             terms_.back().conditions.back().field + 1 == condition.field &&
                             terms_.back().conditions.size() < kLongestRun &&
                             std::abs(share - previous) <= parameters_.least_vector;
      previous = share;
      if (!continues && terms_.size() == kMostTerms) break;
      if (!continues) terms_.push_back({.length = field.length});
      terms_.back().conditions.push_back(condition);
      if (condition.is_range) ++terms_.back().length;
      if (find_condition(service_, condition.field) != nullptr ||
          (field.is_basic && share >= 1 - parameters_.stray_share)) {
        required_ |= Terms{1} << (terms_.size() - 1);
      }
    }
  }

  [[nodiscard]] Terms failed_by(const Observation& row) const {
    Terms failed = 0;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (!front_end_.matches(terms_[i].conditions, row)) failed |= Terms{1} << i;
    }
    return failed;
  }

  [[nodiscard]] Pattern pattern_of(Terms kept) const {
    Pattern pattern;
    for (; kept != 0; kept &= kept - 1) {
      const Pattern& conditions = terms_[std::countr_zero(kept)].conditions;
      pattern.insert(pattern.end(), conditions.begin(), conditions.end());
    }
    return pattern;
  }

  // Of all clients, and of the service's.
  [[nodiscard]] std::pair<std::size_t, std::size_t> clients_hit(Terms kept) const {
    std::pair<std::size_t, std::size_t> hit;
    std::pair<std::int64_t, std::int64_t> last(-1, -1);
    for (const Profile& user : users_) {
      if ((user.failed & kept) != 0) continue;
      if (std::exchange(last.first, user.client) != user.client) ++hit.first;
      if (user.of_service && std::exchange(last.second, user.client) != user.client) ++hit.second;
    }
    return hit;
  }

  [[nodiscard]] double chance_of(const Pattern& pattern) const {
    return front_end_.chance(kind_, service_, pattern, {service_clients_, all_clients_});
  }

  // The expected share of the service's clients that are hit, or of all clients if that is more.
  [[nodiscard]] double harm_of(Terms kept, double chance) const {
    const auto [hit, hit_of_service] = clients_hit(kept);
    const double prior = parameters_.prior_clients;
    // No number of clients seen makes up for a rule that says next to nothing.
    return std::max({(hit_of_service + prior * chance) / (service_clients_ + prior),
                     hit / (all_clients_ + prior), chance >= parameters_.common ? chance : 0});
  }

  [[nodiscard]] double score_of(Terms kept) const {
    double covered = 0;
    for (const Tally::Entry& rows : flood_.entries()) {
      if ((rows.key & kept) == 0) covered += rows.count;
    }
    const double chance = chance_of(pattern_of(kept));
    double length = std::log(std::max(chance, parameters_.rare * parameters_.uncommon));
    for (Terms rest = kept; rest != 0; rest &= rest - 1) {
      length += terms_[std::countr_zero(rest)].length;
    }
    // Harm that is only feared, and tolerable, is left to the cost of length.
    const double harm = harm_of(kept, chance);
    const double cost = std::max(harm - parameters_.tolerable_harm, 0.0) + harm_of(kept, 0);
    const double risk = harm > parameters_.tolerable_harm ? parameters_.stray_share : 0;
    return covered / flood_size_ - risk - parameters_.harm_cost * cost -
           parameters_.length_cost * length;
  }

  const FrontEnd& front_end_;
  const Parameters& parameters_;
  std::uint8_t kind_;
  Pattern service_;
  std::vector<Term> terms_;
  Terms required_ = 0;  // Those that stay whatever they cost.
  Tally flood_;         // Its rows, by the terms that they fail.
  double flood_size_;
  std::vector<Profile> users_;  // In order of client.
  std::size_t all_clients_ = 0;
  std::size_t service_clients_ = 0;
};

}  // namespace

Block choose_block(const FrontEnd& front_end, const Cluster& cluster, const Rows& users,
                   const Rows& unproven) {
  Chooser chooser(front_end, cluster);
  chooser.meet_users(users, unproven);
  return chooser.choose();
}

}  // namespace edgeutils::fpscan
