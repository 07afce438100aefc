#include "tools/regexcost/automaton/automaton.h"

#include <algorithm>
#include <array>

#include "tools/regexcost/automaton/components.h"

namespace edgeutils::regexcost {
namespace {

// Makes the states that the start reaches, one for each position or each side of a split one.
class AnchorResolver {
 public:
  AnchorResolver(const Positions& positions, const Alphabet& alphabet)
      : positions_(positions),
        alphabet_(alphabet),
        moves_from_(positions.labels.size()),
        split_(positions.labels.size()),
        made_(positions.labels.size()) {
    for (const Move& move : positions.moves) {
      moves_from_[move.from].push_back(&move);
      if (move.contexts != kAnyContext) split_[move.from] = split_[move.to] = true;
    }
  }

  std::vector<State> run() {
    states_.push_back({{}, positions_.accepting[Positions::kStart]});
    origins_.emplace_back(Positions::kStart, Side::edge);
    for (StateId id = 0; id < states_.size(); ++id) {
      std::vector<Edge> edges = edges_of(origins_[id].first, origins_[id].second);
      states_[id].edges = mark_parallel(std::move(edges));
    }
    return std::move(states_);
  }

 private:
  std::vector<Edge> edges_of(StateId position, Side before) {
    std::vector<Edge> edges;
    for (const Move* move : moves_from_[position]) {
      const bool split = split_[move->to];
      for (const Side after : {Side::word, Side::newline, Side::other}) {
        Symbols label = positions_.labels[move->to];
        if (split) label &= alphabet_.on_side(after);
        if (label.any() && (move->contexts & context(before, after)) != 0) {
          edges.push_back({state_for(move->to, after, label), move->twice, move->repeat});
        }
        if (!split) break;
      }
    }
    return edges;
  }

  StateId state_for(StateId position, Side side, const Symbols& label) {
    StateId& id = made_[position].at(static_cast<std::size_t>(side));
    if (id == Automaton::kStart) {
      id = static_cast<StateId>(states_.size());
      states_.push_back({label, positions_.accepting[position]});
      origins_.emplace_back(position, side);
    }
    return id;
  }

  // Keeps parallel edges, since each may close another repeat, but marks them as ambiguous.
  static std::vector<Edge> mark_parallel(std::vector<Edge> edges) {
    std::stable_sort(edges.begin(), edges.end(), [](Edge a, Edge b) { return a.to < b.to; });
    for (std::size_t i = 1; i < edges.size(); ++i) {
      if (edges[i].to == edges[i - 1].to) edges[i].twice = edges[i - 1].twice = true;
    }
    return edges;
  }

  const Positions& positions_;
  const Alphabet& alphabet_;
  std::vector<std::vector<const Move*>> moves_from_;
  std::vector<bool> split_;
  std::vector<std::array<StateId, 3>> made_;
  std::vector<State> states_;
  std::vector<std::pair<StateId, Side>> origins_;
};

void rank_states(std::vector<State>& states) {
  Graph graph(states.size());
  for (std::size_t id = 0; id < states.size(); ++id) {
    for (const Edge& edge : states[id].edges) graph[id].push_back(edge.to);
  }
  // State 1 is in the loop by which the search restarts. That loop must rank first, even before
  // parts that it cannot reach because they follow a ^.
  graph[1].insert(graph[1].end(), graph[Automaton::kStart].begin(), graph[Automaton::kStart].end());
  const std::vector<std::uint32_t> ranks = strong_components(graph);
  for (std::size_t id = 0; id < states.size(); ++id) states[id].rank = ranks[id];
}

std::vector<Loop> find_loops(std::vector<State>& states, const Tree& tree) {
  std::vector<StateId> looping;
  for (StateId id = 0; id < states.size(); ++id) {
    const auto stays = [&](Edge edge) { return states[edge.to].rank == states[id].rank; };
    if (std::any_of(states[id].edges.begin(), states[id].edges.end(), stays)) looping.push_back(id);
  }
  std::stable_sort(looping.begin(), looping.end(),
                   [&](StateId a, StateId b) { return states[a].rank < states[b].rank; });
  std::vector<Loop> loops;
  for (const StateId id : looping) {
    State& state = states[id];
    if (loops.empty() || states[loops.back().states[0]].rank != state.rank) loops.emplace_back();
    Loop& loop = loops.back();
    state.loop = static_cast<LoopId>(loops.size() - 1);
    loop.states.push_back(id);
    loop.symbols |= state.label;
    for (const Edge& edge : state.edges) {
      if (edge.repeat == kNoNode || states[edge.to].rank != state.rank) continue;
      loop.unbounded = loop.unbounded || tree[edge.repeat].max == kUnbounded;
      if (std::find(loop.repeats.begin(), loop.repeats.end(), edge.repeat) == loop.repeats.end()) {
        loop.repeats.push_back(edge.repeat);
      }
    }
  }
  loops[Automaton::kRestart].unbounded = true;
  return loops;
}

void order_symbols(Automaton& automaton, const Alphabet& alphabet) {
  std::array<std::pair<int, int>, 256> uses{};  // By loops, and by states.
  for (const Symbol symbol : alphabet.distinct()) {
    auto& [loops, states] = uses.at(symbol);
    for (const Loop& loop : automaton.loops) loops += loop.symbols[symbol] ? 1 : 0;
    for (const State& state : automaton.states) states += state.label[symbol] ? 1 : 0;
  }
  automaton.by_rarity = alphabet.distinct();
  std::stable_sort(automaton.by_rarity.begin(), automaton.by_rarity.end(),
                   [&](Symbol a, Symbol b) { return uses.at(a) < uses.at(b); });
  automaton.by_loops = automaton.by_rarity;
  std::stable_sort(automaton.by_loops.begin(), automaton.by_loops.end(),
                   [&](Symbol a, Symbol b) { return uses.at(a).first > uses.at(b).first; });
}

}  // namespace

Automaton build_automaton(const Positions& positions, const Tree& tree, const Alphabet& alphabet) {
  Automaton automaton;
  automaton.states = AnchorResolver(positions, alphabet).run();
  rank_states(automaton.states);
  automaton.loops = find_loops(automaton.states, tree);
  order_symbols(automaton, alphabet);
  return automaton;
}

}  // namespace edgeutils::regexcost
