#include "tools/regexcost/automaton/ambiguity.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_set>

#include "tools/regexcost/automaton/components.h"

namespace edgeutils::regexcost {
namespace {

constexpr std::uint64_t kVisitCost = 40;  // Keeps memory in proportion to the budget.

// Breadth-first search over three states that read the same word.
class TripleSearch {
 public:
  using Triple = std::array<StateId, 3>;

  TripleSearch(const Triple& start, Budget& budget) : budget_(budget) { reach(start, {}); }

  // `expand(triple)` calls reach() for each successor.
  template <class Expand>
  std::optional<WordShape> run(const Triple& goal, Expand expand) {
    goal_ = goal;
    for (; current_ < visits_.size() && !found_; ++current_)
      expand(Triple(visits_[current_].triple));
    if (!found_) return std::nullopt;
    WordShape word;
    for (std::size_t at = *found_; at != 0; at = visits_[at].parent)
      word.push_back(visits_[at].read);
    std::reverse(word.begin(), word.end());
    return word;
  }

  void reach(const Triple& triple, const Symbols& read) {
    const auto key = std::uint64_t{triple[0]} << 42U | std::uint64_t{triple[1]} << 21U | triple[2];
    if (!seen_.insert(key).second) return;
    budget_.spend(kVisitCost);
    if (triple == goal_) found_ = visits_.size();
    visits_.push_back({triple, current_, read});
  }

 private:
  struct Visit {
    Triple triple;
    std::size_t parent;
    Symbols read;
  };
  Budget& budget_;
  std::vector<Visit> visits_;
  std::unordered_set<std::uint64_t> seen_;
  std::size_t current_ = 0;
  Triple goal_{};
  std::optional<std::size_t> found_;
};

// Calls visit(edge of a, edge of b, symbols) for each way that both stay in their loops.
template <class Visit>
void step_both(const Automaton& automaton, StateId a, StateId b, const Symbols& allowed,
               Budget& budget, Visit visit) {
  const std::vector<State>& states = automaton.states;
  budget.spend(states[a].edges.size());
  for (const Edge& left : states[a].edges) {
    if (states[left.to].loop != states[a].loop) continue;
    const Symbols readable = states[left.to].label & allowed;
    if (readable.none()) continue;
    budget.spend(states[b].edges.size());
    for (const Edge& right : states[b].edges) {
      if (states[right.to].loop != states[b].loop) continue;
      const Symbols read = readable & states[right.to].label;
      if (read.any()) visit(left, right, read);
    }
  }
}

// The third member of the triple says whether the two paths have parted yet.
std::optional<WordShape> two_cycles(const Automaton& automaton, StateId state,
                                    const Symbols& allowed, Budget& budget) {
  TripleSearch search({state, state, 0}, budget);
  return search.run({state, state, 1}, [&](const TripleSearch::Triple& at) {
    step_both(automaton, at[0], at[1], allowed, budget, [&](Edge a, Edge b, const Symbols& read) {
      const bool parted = at[2] != 0 || a.to != b.to || a.twice;
      search.reach({std::min(a.to, b.to), std::max(a.to, b.to), parted ? 1U : 0U}, read);
    });
  });
}

std::optional<WordShape> bridge(const Automaton& automaton, StateId from, StateId to,
                                const Symbols& allowed, Budget& budget) {
  const std::vector<State>& states = automaton.states;
  TripleSearch search({from, from, to}, budget);
  return search.run({from, to, to}, [&](const TripleSearch::Triple& at) {
    step_both(automaton, at[0], at[2], allowed, budget, [&](Edge a, Edge b, const Symbols& read) {
      budget.spend(states[at[1]].edges.size());
      for (const Edge& middle : states[at[1]].edges) {
        if (states[middle.to].rank > states[to].rank) continue;
        const Symbols common = read & states[middle.to].label;
        if (common.any()) search.reach({a.to, middle.to, b.to}, common);
      }
    });
  });
}

void add_exponential_links(const Automaton& automaton, const Loop& loop, Budget& budget,
                           std::vector<Link>& links) {
  constexpr std::size_t kMostPerLoop = 12;
  const std::size_t before = links.size();
  for (const StateId state : loop.states) {
    if (links.size() - before == kMostPerLoop) return;
    const std::vector<Edge>& edges = automaton.states[state].edges;
    const auto ways_on = std::accumulate(edges.begin(), edges.end(), 0, [&](int sum, Edge edge) {
      if (automaton.states[edge.to].loop != automaton.states[state].loop) return sum;
      return sum + (edge.twice ? 2 : 1);
    });
    if (ways_on < 2) continue;
    std::optional<WordShape> pump = two_cycles(automaton, state, loop.symbols, budget);
    if (!pump) return;  // If any state of a loop had two cycles, this one would.
    links.push_back({state, state, std::move(*pump)});
  }
}

// Pairs of states, one from each loop, fall into sets that can reach each other by reading the same
// text. All pairs of a set are linked or none is, so this gives one pair from each set.
std::vector<std::pair<StateId, StateId>> pairs_in_step(const Automaton& automaton, const Loop& a,
                                                       const Loop& b, Budget& budget) {
  const std::size_t width = b.states.size();
  budget.spend(a.states.size() * width * kVisitCost);
  const auto place = [](const Loop& loop, StateId state) {
    return std::lower_bound(loop.states.begin(), loop.states.end(), state) - loop.states.begin();
  };
  Graph graph(a.states.size() * width);
  for (std::size_t pair = 0; pair < graph.size(); ++pair) {
    step_both(automaton, a.states[pair / width], b.states[pair % width], b.symbols, budget,
              [&](Edge left, Edge right, const Symbols& /*read*/) {
                graph[pair].push_back(static_cast<std::uint32_t>(
                    place(a, left.to) * std::ssize(b.states) + place(b, right.to)));
              });
  }
  const std::vector<std::uint32_t> component = strong_components(graph);
  std::vector<bool> taken(graph.size());
  std::vector<std::pair<StateId, StateId>> pairs;
  for (std::size_t pair = 0; pair < graph.size(); ++pair) {
    const auto cycles = [&](std::uint32_t next) { return component[next] == component[pair]; };
    if (taken[component[pair]] || std::none_of(graph[pair].begin(), graph[pair].end(), cycles)) {
      continue;
    }
    taken[component[pair]] = true;
    pairs.emplace_back(a.states[pair / width], b.states[pair % width]);
  }
  return pairs;
}

// The later loops that `from` reaches by reading only what it could read itself.
std::vector<LoopId> loops_in_reach(const Automaton& automaton, LoopId from, Budget& budget) {
  const Loop& loop = automaton.loops[from];
  std::vector<StateId> pending = loop.states;
  std::unordered_set<StateId> seen(pending.begin(), pending.end());
  std::vector<LoopId> reached;
  while (!pending.empty()) {
    const State& state = automaton.states[pending.back()];
    pending.pop_back();
    budget.spend(state.edges.size() + kVisitCost / 4);
    if (state.loop != kNoLoop && state.loop != from) reached.push_back(state.loop);
    for (const Edge& edge : state.edges) {
      if ((automaton.states[edge.to].label & loop.symbols).any() && seen.insert(edge.to).second) {
        pending.push_back(edge.to);
      }
    }
  }
  std::sort(reached.begin(), reached.end());
  reached.erase(std::unique(reached.begin(), reached.end()), reached.end());
  return reached;
}

void add_links_from(const Automaton& automaton, LoopId from, Budget& budget,
                    std::vector<Link>& links) {
  const Loop& source = automaton.loops[from];
  for (const LoopId to : loops_in_reach(automaton, from, budget)) {
    const Loop& target = automaton.loops[to];
    const Symbols shared = source.symbols & target.symbols;
    for (const auto& [p, q] : pairs_in_step(automaton, source, target, budget)) {
      if (std::optional<WordShape> pump = bridge(automaton, p, q, shared, budget)) {
        links.push_back({p, q, std::move(*pump)});
      }
    }
  }
}

}  // namespace

void find_links(const Automaton& automaton, Budget& budget, std::vector<Link>& links) {
  const auto count = static_cast<LoopId>(automaton.loops.size());
  for (LoopId id = 1; id < count; ++id) {
    add_exponential_links(automaton, automaton.loops[id], budget, links);
  }
  for (LoopId id = 1; id < count; ++id) add_links_from(automaton, id, budget, links);
  add_links_from(automaton, Automaton::kRestart, budget, links);
}

std::optional<WordShape> find_pump(const Automaton& automaton, StateId from, StateId to,
                                   const Symbols& allowed, Budget& budget) {
  return from == to ? two_cycles(automaton, from, allowed, budget)
                    : bridge(automaton, from, to, allowed, budget);
}

int longest_chain(const Automaton& automaton, const std::vector<Link>& links) {
  const std::vector<State>& states = automaton.states;
  Graph follows(states.size());  // These three are indexed by rank.
  Graph linked(states.size());
  std::vector<int> degree(states.size(), 1);
  for (const State& state : states) {
    for (const Edge& edge : state.edges) follows[state.rank].push_back(states[edge.to].rank);
  }
  const auto unbounded = [&](StateId state) {
    return automaton.loops[states[state].loop].unbounded;
  };
  for (const Link& link : links) {
    if (!link.exponential() && unbounded(link.from) && unbounded(link.to)) {
      linked[states[link.from].rank].push_back(states[link.to].rank);
    }
  }
  for (std::size_t rank = 0; rank < states.size(); ++rank) {
    for (const auto next : follows[rank]) degree[next] = std::max(degree[next], degree[rank]);
    for (const auto next : linked[rank]) degree[next] = std::max(degree[next], degree[rank] + 1);
  }
  return *std::max_element(degree.begin(), degree.end());
}

}  // namespace edgeutils::regexcost
