#include "tools/regexcost/search/search.h"

#include <algorithm>
#include <set>

#include "tools/regexcost/search/guesses.h"

namespace edgeutils::regexcost {
namespace {

// These limit only the hunt for a higher degree. Until something superlinear is found, every link
// is tried.
constexpr std::size_t kMostLinksOnceFound = 150;
constexpr std::size_t kMostTies = 12;
constexpr std::size_t kMostJoinsARound = 60;
constexpr std::size_t kMostChains = 6;
constexpr std::size_t kMostStages = 4;
constexpr std::size_t kMostWords = 24;

class InputSearch {
 public:
  InputSearch(const Model& model, Walker& walker, Trials& trials, Budget& budget)
      : model_(model),
        automaton_(model.automaton),
        walker_(walker),
        trials_(trials),
        budget_(budget) {
    for (const Symbol symbol : model.alphabet.distinct()) distinct_.set(symbol);
  }

  void run() {
    for (std::size_t i = 0; i < model_.links.size() && !finished(); ++i) {
      const Link& link = model_.links[i];
      const bool found = trials_.degree() > kLinear;
      if (!found || (model_.is_unbounded(link) && (i < kMostLinksOnceFound || restarts(link))))
        try_link(link);
    }
    try_plain_pumps();
    if (trials_.degree() == kLinear) try_a_guess();
    for (Degree before = kLinear; trials_.degree() > before && !finished();) {
      before = trials_.degree();
      join_pumps();
    }
    if (!finished()) chain_stages();
  }

 private:
  struct LinkStage {
    const Link* link;
    Stage stage;
  };

  [[nodiscard]] bool finished() const { return trials_.degree() >= std::max(model_.bound, 2); }
  [[nodiscard]] bool restarts(const Link& link) const {
    return model_.loop_of(link.from) == Automaton::kRestart;
  }

  Degree attempt(const Stage& stage) {
    Degree apparent = trials_.attempt({{stage}, ""});
    const std::string& lookahead_text = model_.lookahead_text;
    if (lookahead_text.empty() || finished()) return apparent;
    for (const Input& with_lookahead :
         {Input{{stage}, lookahead_text}, Input{{{lookahead_text + stage.prefix, stage.pump}}, ""},
          Input{{{stage.prefix + lookahead_text, stage.pump}}, ""}}) {
      apparent = std::max(apparent, trials_.attempt(with_lookahead));
    }
    return apparent;
  }

  Stage stage_for(const Link& link, const WordShape& pump, const Symbols& allowed) {
    std::optional<std::string> prefix = walker_.path(Automaton::kStart, link.from, allowed);
    if (!prefix) prefix = walker_.path(Automaton::kStart, link.from);
    return {prefix.value_or(""), walker_.spell_pump(pump)};
  }

  // Whether PCRE2 is as slow on this stage as the link predicts.
  bool proves(const Link& link, const Stage& stage) {
    const Degree apparent = attempt(stage);
    if (apparent > kLinear && !link.exponential()) proven_.push_back({&link, stage});
    return finished() || apparent >= (link.exponential() ? kExponential : 2);
  }

  void try_link(const Link& link) {
    const Stage first = stage_for(link, link.pump, distinct_);
    pumps_.push_back({&link, first});
    if (proves(link, first) || !model_.is_unbounded(link)) return;
    // Another alternative may match at the very start, as the first of ^\s+|\s+$ does.
    const std::string& rare = model_.alphabet.spell(automaton_.by_rarity[0]);
    if (proves(link, {rare + first.prefix, first.pump})) return;
    if (trials_.degree() > kLinear && !link.exponential()) return;
    // Put the required character early, so that greedy loops run far past it and must backtrack.
    if (proves(link, {first.prefix + model_.required, first.pump})) return;
    if (!try_other_words(link, first)) try_separators(link, first);
  }

  // The shortest word may complete a match, or be turned down by a lookaround or an atomic group.
  // Look for words without one of its symbols, and then without more and more of them.
  bool try_other_words(const Link& link, const Stage& first) {
    constexpr std::size_t kMostBans = 6;
    std::vector<Symbol> used = model_.alphabet.read(first.pump + first.prefix);
    std::set<Symbol> banned;
    for (const Symbol symbol : used) {
      if (banned.size() == kMostBans) break;
      if (!banned.insert(symbol).second) continue;
      Symbols allowed = distinct_;
      allowed.reset(symbol);
      for (int round = 0; round < 3; ++round) {
        const auto pump = find_pump(automaton_, link.from, link.to, allowed, budget_);
        const Stage stage = stage_for(link, pump.value_or(link.pump), allowed);
        if (proves(link, stage)) return true;
        if (!pump) break;
        allowed.reset(model_.alphabet.read(stage.pump)[0]);
      }
    }
    return false;
  }

  void try_separators(const Link& link, const Stage& first) {
    const Symbols& readable = automaton_.loops[model_.loop_of(link.to)].symbols;
    for (const Symbol symbol : automaton_.by_loops) {
      const std::string& separator = model_.alphabet.spell(symbol);
      if (readable[symbol] && proves(link, {first.prefix, first.pump + separator})) return;
      if (!restarts(link) && proves(link, {first.prefix + separator, first.pump})) return;
    }
  }

  // Pumps single characters and the pattern's own words. This does not rely on the links, so it
  // also finds what the automaton leaves out, and what bounded repeats cost.
  void try_plain_pumps() {
    std::set<std::string> prefixes = {"", model_.alphabet.spell(automaton_.by_rarity[0])};
    for (const LinkStage& tried : pumps_) {
      if (prefixes.size() < kMostWords) prefixes.insert(tried.stage.prefix);
    }
    std::vector<std::string> pumps;
    for (const Symbol symbol : automaton_.by_loops) pumps.push_back(model_.alphabet.spell(symbol));
    const std::size_t words = std::min(model_.words.size(), kMostWords);
    pumps.insert(pumps.end(), model_.words.begin(), model_.words.begin() + std::ptrdiff_t(words));
    add_unrolled_prefixes(prefixes);
    if (trials_.degree() == kLinear && model_.bound > kLinear) add_pairs(pumps);
    for (const std::string& prefix : prefixes) {
      for (const std::string& pump : pumps) {
        if (finished()) return;
        if (trials_.degree() == kLinear || could_be_worse({prefix, pump})) attempt({prefix, pump});
      }
    }
  }

  void try_a_guess() {
    if (const std::optional<Input> slow = guess_slow_input(model_, trials_.counter()))
      trials_.attempt(*slow);
  }

  void add_pairs(std::vector<std::string>& pumps) const {
    const std::size_t count = std::min<std::size_t>(automaton_.by_loops.size(), 5);
    for (std::size_t i = 0; i < count * count; ++i) {
      if (i / count != i % count) pumps.push_back(pumps[i / count] + pumps[i % count]);
    }
  }

  // x(a|a){40}y is ambiguous without having a loop. Such a place shows as a state with two
  // successors that read the same character, so add the prefixes that lead to those states.
  void add_unrolled_prefixes(std::set<std::string>& prefixes) {
    if (!model_.has_wide_repeat) return;
    std::size_t added = 0;
    for (StateId id = 1; id < automaton_.states.size() && added < 4; ++id) {
      const State& state = automaton_.states[id];
      Symbols readable;
      bool forks = false;
      for (const Edge& edge : state.edges) {
        forks = forks || edge.twice || (readable & automaton_.states[edge.to].label).any();
        readable |= automaton_.states[edge.to].label;
      }
      if (!forks || state.loop == Automaton::kRestart) continue;
      prefixes.insert(walker_.path(Automaton::kStart, id).value_or(""));
      ++added;
    }
  }

  bool could_be_worse(const Stage& stage) {
    return trials_.highest_possible({{stage}, ""}) > trials_.degree();
  }

  // "union" links the search to the first loop of union.*select.*from, and "select" links that
  // loop to the second; "unionselect" does both.
  void join_pumps() {
    const Degree before = trials_.degree();
    std::vector<Input> ties = trials_.ties();
    if (ties.size() > kMostTies) {
      ties.erase(ties.begin() + kMostTies / 2, ties.end() - kMostTies / 2);
    }
    std::size_t joins = 0;
    for (const Input& tie : ties) {
      for (const Stage& joined : joined_with(tie)) {
        if (trials_.degree() > before || joins == kMostJoinsARound) return;
        if (!could_be_worse(joined)) continue;
        attempt(joined);
        ++joins;
      }
    }
  }

  std::vector<Stage> joined_with(const Input& tie) {
    const Stage& own = tie.stages[0];
    const std::vector<LoopId> busy = walker_.busy_loops(tie);
    const auto is_busy = [&](StateId state) {
      return std::binary_search(busy.begin(), busy.end(), model_.loop_of(state));
    };
    std::vector<Stage> joined;
    std::set<std::string> seen;
    for (const auto& [link, other] : pumps_) {
      if (!is_busy(link->from) && !is_busy(link->to)) continue;
      if (seen.size() == kMostWords || !seen.insert(other.pump).second) continue;
      joined.push_back({own.prefix, own.pump + other.pump});
      joined.push_back({other.prefix, other.pump + own.pump});
    }
    if (!own.prefix.empty()) joined.push_back({"", own.prefix + own.pump});
    return joined;
  }

  // \s*\s*x\d*\d*y is only quadratic under any one pump, but cubic under two.
  void chain_stages() {
    const auto rank = [&](const LinkStage& p) { return automaton_.states[p.link->from].rank; };
    std::stable_sort(proven_.begin(), proven_.end(),
                     [&](const LinkStage& a, const LinkStage& b) { return rank(a) < rank(b); });
    proven_.resize(std::min(proven_.size(), kMostLinksOnceFound));
    std::vector<Input> chains;  // The longest that ends with each proven link.
    for (const LinkStage& last : proven_) {
      Input longest{{last.stage}, ""};
      for (std::size_t i = 0; i < chains.size(); ++i) {
        const std::size_t stages = chains[i].stages.size();
        if (stages < longest.stages.size() || stages == kMostStages) continue;
        if (const auto between = walker_.path(proven_[i].link->to, last.link->from)) {
          longest = chains[i];
          longest.stages.push_back({*between, last.stage.pump});
        }
      }
      chains.push_back(std::move(longest));
    }
    std::stable_sort(chains.begin(), chains.end(), [](const Input& a, const Input& b) {
      return a.stages.size() > b.stages.size();
    });
    for (std::size_t i = 0; i < std::min(chains.size(), kMostChains) && !finished(); ++i) {
      if (std::ssize(chains[i].stages) >= trials_.degree()) trials_.attempt(chains[i]);
    }
  }

  const Model& model_;
  const Automaton& automaton_;
  Walker& walker_;
  Trials& trials_;
  Budget& budget_;
  Symbols distinct_;
  std::vector<LinkStage> pumps_;   // The first stage tried for each link.
  std::vector<LinkStage> proven_;  // The stages that were superlinear.
};

}  // namespace

void search_inputs(const Model& model, Walker& walker, Trials& trials, Budget& budget) {
  InputSearch(model, walker, trials, budget).run();
}

void find_costliest_quadratic(const Model& model, Walker& walker, Trials& trials) {
  for (std::size_t i = 0;
       i < std::min(model.links.size(), kMostLinksOnceFound) && trials.degree() == 2; ++i) {
    const Link& link = model.links[i];
    trials.attempt(
        {{{walker.path(Automaton::kStart, link.from).value_or(""), walker.spell_pump(link.pump)}},
         ""});
  }
}

}  // namespace edgeutils::regexcost
