#pragma once

#include <optional>
#include <vector>

#include "tools/fpscan/detect/scene.h"
#include "tools/fpscan/miner/search.h"

namespace edgeutils::fpscan {

// The conditions that a search may add to a fingerprint, as the miner's items.
class Clues {
 public:
  enum class Purpose : std::uint8_t {
    identify,  // Tell one vector from the others: ports, flags, length and the like.
    narrow,    // Tell one vector from users: any field, and ranges too.
  };

  // Takes the values that at least `min_share` of `focus` have, and looks for them in `among`.
  Clues(const Scene& scene, const Fingerprint& start, const Bitset& focus, const Bitset& among,
        Purpose purpose, double min_share);

  [[nodiscard]] const std::vector<miner::Item>& items() const { return items_; }
  [[nodiscard]] Fingerprint applied(const miner::Pattern& pattern) const;

 private:
  void add_values(Field field, const Bitset& focus);
  void add(Condition condition);
  void add_sources(const Bitset& focus);

  const Scene& scene_;
  const Fingerprint& start_;
  const Bitset& among_;
  Purpose purpose_;
  double min_share_;
  std::vector<miner::Item> items_;
  std::vector<Condition> conditions_;  // By item; the last item may instead be sources_.
  std::vector<Prefix> sources_;
};

// The share of ordinary traffic that a fingerprint would match, going by its conditions alone.
double prior_of(const Fingerprint& fingerprint);

// At most `most_values` values that together hold `share` of `among`, if there are such.
std::optional<Condition> shared_values(const Scene& scene, const Bitset& among, Field field,
                                       std::size_t most_values, double share);

// The range that the bulk of `among` lies in, without outliers, unless that is nearly any value.
std::optional<Condition> shared_range(const Scene& scene, const Bitset& among, Field field);

}  // namespace edgeutils::fpscan
