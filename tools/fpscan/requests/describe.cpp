#include "tools/fpscan/requests/describe.h"

#include <algorithm>

#include "tools/fpscan/miner/search.h"
#include "tools/fpscan/requests/bulk.h"

namespace edgeutils::fpscan::requests {
namespace {

constexpr std::size_t kMaxExpression = 3500;  // Of 4,096, which leaves room for --allow.
constexpr std::size_t kMaxSetValues = 64;
constexpr std::size_t kMaxConditions = 6;
constexpr double kTolerableLoss = 0.003;

struct FacetOdds {
  double least_prior;  // However rare a value is in this log, users may come to send it.
  double penalty;      // Higher for what an attacker changes more easily.
  double set_penalty;  // 0 if a rule takes no set of these.
};

constexpr std::array<FacetOdds, kFacetCount> kFacetOdds = {{
    {0.05, 0.002, 0},       // method
    {0.1, 0.002, 0},        // host
    {0.002, 0.001, 0.02},   // path
    {0.005, 0.006, 0},      // directory
    {0.004, 0.005, 0},      // subdirectory
    {0.002, 0.004, 0},      // query
    {0.002, 0.002, 0.025},  // user agent
    {0.005, 0.005, 0},      // referrer
    {0.05, 0.005, 0},       // version
    {0.004, 0.002, 0},      // JA3
    {0.004, 0.001, 0},      // JA4
    {0.0001, 0.003, 0.01},  // client
    {0.002, 0.015, 0.03},   // network
}};

// The conditions that could describe the suspects of one charge, and the choice among them.
class Describer {
 public:
  Describer(const Scene& scene, const Charge& charge, bool use_addresses)
      : scene_(scene),
        charge_(charge),
        others_(charge.ordinary.count() >= 200
                    ? charge.ordinary
                    : (scene.traffic() | scene.baseline()) - charge.suspects),
        members_(scene.traffic() | scene.baseline()) {
    const std::size_t facets = use_addresses ? kFacetCount : Sample::index(Facet::client);
    for (std::size_t facet = 0; facet < facets; ++facet) offer_values(static_cast<Facet>(facet));
    offer_forms(Facet::path, "/.");
    offer_forms(Facet::query, "=&");
  }

  bool mine(double collateral_cost) {
    const miner::Goal goal{.wanted = charge_.suspects,
                           .spare = charge_.ordinary,
                           .collateral_cost = collateral_cost,
                           .min_coverage = 0.6,
                           .max_items = 4};
    const auto pattern = miner::best_pattern(items_, scene_.weights(), goal, {.members = members_});
    if (!pattern) return false;
    for (const std::size_t item : pattern->items) choose(item);
    return !chosen_.empty();
  }

  // The miner stops once it spares the requests known to be ordinary. Those are not all of them, so
  // add what costs next to none of the flood, and drops strangers or makes the rule much rarer.
  void narrow() {
    double allowance = kTolerableLoss * scene_.weight(members_ & charge_.suspects);
    while (chosen_.size() < kMaxConditions) {
      const Bitset core = members_ & charge_.suspects;
      std::optional<std::size_t> best;
      double best_gain = 0;
      for (std::size_t item = 0; item < items_.size(); ++item) {
        const double gain = gain_from(item, core, allowance);
        if (gain > best_gain) best = item;
        best_gain = std::max(gain, best_gain);
      }
      if (!best) return;
      const double lost = scene_.weight(core - items_[*best].members);
      if (lost <= allowance) allowance -= lost;
      choose(*best);
    }
  }

  // Drops conditions that a later one has made pointless, such as a directory beside its path.
  [[nodiscard]] Description result() const {
    std::vector<std::size_t> kept = chosen_;
    std::sort(kept.begin(), kept.end(), [&](std::size_t a, std::size_t b) {
      return std::pair(conditions_[a].facet, a) < std::pair(conditions_[b].facet, b);
    });
    Description description{{}, members_};
    for (const std::size_t item : kept) {
      const bool implied = std::any_of(kept.begin(), kept.end(), [&](std::size_t other) {
        return other != item && items_[other].field == items_[item].field &&
               !(items_[other].members - items_[item].members).any() &&
               (other < item || (items_[item].members - items_[other].members).any());
      });
      if (!implied) description.fingerprint.conditions.push_back(conditions_[item]);
    }
    return description;
  }

  [[nodiscard]] std::size_t length() const { return length_; }

 private:
  void offer(Condition condition, double penalty, std::optional<Bitset> members = {}) {
    const Facet facet = condition.facet;
    miner::Item item{.members = members ? std::move(*members) : scene_.meeting(condition),
                     .penalty = penalty};
    if (scene_.share(item.members, charge_.suspects) < 0.6) return;
    const Facet field = facet == Facet::directory || facet == Facet::subdirectory ? Facet::path
                        : facet == Facet::network                                 ? Facet::client
                                                                                  : facet;
    item.field = static_cast<int>(field) + (condition.negated ? int{kFacetCount} : 0);
    item.prior =
        std::max(kFacetOdds[Sample::index(facet)].least_prior, scene_.share(item.members, others_));
    if (condition.values == std::vector<std::string>{""} && facet != Facet::user_agent) {
      item.prior = std::max(item.prior, 0.3);
    }
    if (condition.expression().size() > kMaxExpression * 2 / 3) return;
    items_.push_back(std::move(item));
    conditions_.push_back(std::move(condition));
  }

  [[nodiscard]] Condition one_of(Facet facet, std::span<const ValueCount> values) const {
    Condition condition{.facet = facet};
    for (const ValueCount& count : values)
      condition.values.emplace_back(scene_.text(facet, count.value));
    std::sort(condition.values.begin(), condition.values.end());
    return condition;
  }

  void offer_values(Facet facet) {
    const FacetOdds& odds = kFacetOdds[Sample::index(facet)];
    const bool surge = charge_.ground == Ground::surge;
    std::vector<ValueCount> values =
        facet == Facet::client && !surge
            ? busy_clients(scene_, charge_.suspects)
            : bulk_values(scene_, facet, charge_.suspects, surge ? 0.05 : 0.4);
    if (values.empty()) return;
    const std::span<const ValueCount> top(values.data(), 1);
    offer(one_of(facet, top), odds.penalty, scene_.having(facet, top));
    std::erase_if(values, [&](const ValueCount& count) {
      return scene_.text(facet, count.value).size() == kMaxValueBytes;
    });
    if (odds.set_penalty > 0 && values.size() > 1 && values.size() <= kMaxSetValues) {
      offer(one_of(facet, values), odds.set_penalty, scene_.having(facet, values));
    }
  }

  void offer_forms(Facet facet, std::string_view separators) {
    const Bitset novel = scene_.novel(facet);
    if (scene_.share(novel, charge_.suspects) < 0.5) return;
    std::vector<std::string_view> texts;
    (novel & charge_.suspects).for_each([&](std::size_t i) { texts.push_back(scene_[i][facet]); });
    Condition shaped{.facet = facet, .form = Form::fit(texts, separators)};
    if (!shaped.form) return;
    // The site's own values that have the same shape, as "page=next" has that of "xkcd=qzjv".
    std::vector<ValueCount> usual = scene_.histogram(facet, scene_.meeting(shaped) - novel);
    usual.resize(std::min<std::size_t>(usual.size(), 16));
    offer(std::move(shaped), 0.003);
    Condition unusual = one_of(facet, usual);
    unusual.negated = true;
    if (!usual.empty()) offer(std::move(unusual), 0.01);
  }

  void choose(std::size_t item) {
    chosen_.push_back(item);
    members_ &= items_[item].members;
    length_ += conditions_[item].expression().size() + 5;
    prior_ *= items_[item].prior;
  }

  [[nodiscard]] double gain_from(std::size_t index, const Bitset& core, double allowance) const {
    const miner::Item& item = items_[index];
    const Condition& condition = conditions_[index];
    if (std::find(chosen_.begin(), chosen_.end(), index) != chosen_.end() ||
        length_ + condition.expression().size() > kMaxExpression) {
      return 0;
    }
    const Bitset lost = core - item.members;
    const double loss = scene_.weight(lost);
    const double spared = scene_.weight(members_ - item.members - charge_.suspects);
    if (loss > allowance) {
      // In a surge, strangers are few, and the quiet times show them to the miner.
      const bool strangers = charge_.ground != Ground::surge && loss < 0.4 * scene_.weight(core) &&
                             condition.facet < Facet::client &&
                             are_strangers(lost, core & item.members);
      return strangers ? (spared + loss) / item.penalty : 0;
    }
    // A long list must earn its place.
    if (condition.values.size() > 1 && !condition.negated &&
        spared < 0.0005 * scene_.weight(others_) + 1) {
      return 0;
    }
    if (spared > 0) return (spared + loss) / item.penalty;
    const bool repeats = std::any_of(chosen_.begin(), chosen_.end(), [&](std::size_t other) {
      return items_[other].field == item.field;
    });
    const bool hardens = prior_ > 1e-4 && item.prior <= 0.5 && condition.facet < Facet::client;
    return hardens && !repeats && loss == 0 ? 1 - item.prior : 0;
  }

  // Whether `rest` comes from other clients than `core`, and not just from the same ones on a whim.
  // A client seen once or twice shows nothing, unless the core's clients come back again and again.
  [[nodiscard]] bool are_strangers(const Bitset& rest, const Bitset& core) const {
    const std::vector<ValueCount> regulars = scene_.histogram(Facet::client, core);
    const std::size_t telling = typical(regulars).samples >= 3 ? 1 : 3;
    double foreign = 0;
    for (const ValueCount& client :
         scene_.histogram(Facet::client, rest - scene_.having(Facet::client, regulars))) {
      if (client.samples >= telling) foreign += client.weight;
    }
    return foreign >= 0.4 * scene_.weight(rest);
  }

  const Scene& scene_;
  const Charge& charge_;
  Bitset others_;
  std::vector<miner::Item> items_;
  std::vector<Condition> conditions_;  // Beside items_.
  std::vector<std::size_t> chosen_;
  Bitset members_;
  double prior_ = 1;
  std::size_t length_ = 0;
};

}  // namespace

std::optional<Description> separating_fingerprint(const Scene& scene, const Charge& charge) {
  const Describer offered(scene, charge, true);
  for (const double collateral_cost : {30.0, 300.0}) {
    Describer describer = offered;
    if (!describer.mine(collateral_cost)) break;
    describer.narrow();
    Description description = describer.result();
    if (describer.length() <= kMaxExpression &&
        scene.share(description.members, charge.ordinary) <= 0.001) {
      return description;
    }
  }
  return std::nullopt;
}

Description covering_fingerprint(const Scene& scene, const Charge& charge) {
  Describer describer(scene, charge, false);
  describer.narrow();
  return describer.result();
}

}  // namespace edgeutils::fpscan::requests
