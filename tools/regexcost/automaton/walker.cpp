#include "tools/regexcost/automaton/walker.h"

#include <algorithm>

namespace edgeutils::regexcost {

Walker::Walker(const Automaton& automaton, const Alphabet& alphabet, Budget& budget)
    : automaton_(automaton), alphabet_(alphabet), budget_(budget), slot_(automaton.states.size()) {
  restart();
}

std::string Walker::pick(const Symbols& from, const std::vector<Symbol>& order) const {
  const auto found = std::find_if(order.begin(), order.end(), [&](Symbol s) { return from[s]; });
  return alphabet_.spell(found == order.end() ? order[0] : *found);
}

std::optional<std::string> Walker::path(StateId from, std::optional<StateId> to,
                                        const Symbols& allowed) {
  const std::vector<State>& states = automaton_.states;
  // Each with the index of the visit that led to it.
  std::vector<std::pair<StateId, std::size_t>> visits = {{from, 0}};
  slot_[from] = 0;
  const auto seen = [&](StateId id) {
    return slot_[id] < visits.size() && visits[slot_[id]].first == id;
  };
  std::size_t at = 0;
  for (; at < visits.size(); ++at) {
    const State& state = states[visits[at].first];
    if (to ? visits[at].first == *to : state.accepting != 0) break;
    budget_.spend(state.edges.size());
    for (const Edge& edge : state.edges) {
      const State& next = states[edge.to];
      if (seen(edge.to) || (to && next.rank > states[*to].rank) || (next.label & allowed).none())
        continue;
      slot_[edge.to] = static_cast<std::uint32_t>(visits.size());
      visits.emplace_back(edge.to, at);
    }
  }
  if (at == visits.size()) return std::nullopt;
  std::vector<StateId> way;
  for (; at != 0; at = visits[at].second) way.push_back(visits[at].first);
  std::reverse(way.begin(), way.end());
  std::string text;
  for (const StateId id : way) text += pick(states[id].label & allowed, automaton_.by_rarity);
  return text;
}

std::vector<std::string> Walker::exits(const Loop& loop) {
  constexpr std::size_t kMostExits = 64;
  std::vector<std::string> texts;
  for (const StateId id : loop.states) {
    const std::string way_in = path(Automaton::kStart, id).value_or("");
    if (automaton_.states[id].accepting != 0) texts.push_back(way_in);
    for (const Edge& edge : automaton_.states[id].edges) {
      if (texts.size() >= kMostExits) return texts;
      const std::optional<std::string> way_out = path(edge.to, std::nullopt);
      if (!way_out) continue;
      // Prefer an exit that the loop could read too, since making the loop possessive would stop
      // that text from matching.
      const Symbols& label = automaton_.states[edge.to].label;
      const Symbols contested = label & loop.symbols;
      texts.push_back(way_in + pick(contested.any() ? contested : label, automaton_.by_loops) +
                      *way_out);
    }
  }
  return texts;
}

std::string Walker::spell_pump(const WordShape& shape) const {
  std::string text;
  for (const Symbols& place : shape) text += pick(place, automaton_.by_loops);
  return text;
}

void Walker::restart() {
  threads_ = {{Automaton::kStart, 0}};
  last_side_ = Side::edge;
}

std::vector<Walker::Thread> Walker::after(Symbol symbol) {
  std::vector<Thread> next;
  for (const Thread& thread : threads_) {
    const State& state = automaton_.states[thread.state];
    budget_.spend(state.edges.size() + 1);
    for (const Edge& edge : state.edges) {
      const State& target = automaton_.states[edge.to];
      if (!target.label[symbol]) continue;
      const std::size_t age = target.rank == state.rank ? thread.age + 1 : 0;
      std::uint32_t& slot = slot_[edge.to];
      if (slot < next.size() && next[slot].state == edge.to) {
        next[slot].age = std::max(next[slot].age, age);
      } else {
        slot = static_cast<std::uint32_t>(next.size());
        next.push_back({edge.to, age});
      }
    }
  }
  return next;
}

void Walker::read(std::string_view text) {
  for (const Symbol symbol : alphabet_.read(text)) {
    threads_ = after(symbol);
    last_side_ = alphabet_.side(symbol);
  }
}

std::vector<LoopId> Walker::pump(std::string_view pump) {
  constexpr std::size_t kRounds = 8;
  for (std::size_t i = 0; i < kRounds; ++i) read(pump);
  const std::size_t two_rounds = 2 * alphabet_.read(pump).size();
  std::vector<LoopId> busy;
  for (const Thread& thread : threads_) {
    if (thread.age >= two_rounds) busy.push_back(automaton_.states[thread.state].loop);
  }
  std::sort(busy.begin(), busy.end());
  busy.erase(std::unique(busy.begin(), busy.end()), busy.end());
  return busy;
}

std::vector<LoopId> Walker::busy_loops(const Input& input) {
  std::vector<LoopId> loops;
  restart();
  for (const Stage& stage : input.stages) {
    read(stage.prefix);
    const std::vector<LoopId> busy = pump(stage.pump);
    loops.insert(loops.end(), busy.begin(), busy.end());
  }
  return loops;
}

// Counts the attempts that survive `symbol`. One that matches outweighs all of the others.
std::size_t Walker::attempts_alive(const std::vector<Thread>& next, Symbol symbol) const {
  const std::size_t match = automaton_.states.size();
  const Side side = alphabet_.side(symbol);
  std::size_t total = 0;
  for (const Thread& thread : threads_) {
    if ((automaton_.states[thread.state].accepting & context(last_side_, side)) != 0)
      total += match;
  }
  for (const Thread& thread : next) {
    const State& state = automaton_.states[thread.state];
    if (state.accepting == kAnyContext) total += match;
    if (state.loop != Automaton::kRestart) ++total;
  }
  return total;
}

// This is a beam search, because the character that helps most at first may not lead to the best
// ending: a newline stops .* but keeps \s* going.
std::string Walker::failing_suffix() {
  constexpr int kLongest = 3;
  constexpr std::size_t kWidth = 4;
  struct Try {
    std::string text;
    std::vector<Thread> threads;
    Side side;
    std::size_t harm;
  };
  const auto alike = [](const Try& a, const Try& b) {
    return a.harm == b.harm &&
           std::equal(a.threads.begin(), a.threads.end(), b.threads.begin(), b.threads.end(),
                      [](Thread x, Thread y) { return x.state == y.state; });
  };
  const std::size_t match = automaton_.states.size();
  std::vector<Try> beam = {{"", threads_, last_side_, 0}};
  for (int length = 0; length < kLongest; ++length) {
    std::vector<Try> longer;
    for (const Try& before : beam) {
      threads_ = before.threads;
      last_side_ = before.side;
      for (const Symbol symbol : automaton_.by_rarity) {
        Try next{before.text + alphabet_.spell(symbol), after(symbol), alphabet_.side(symbol), 0};
        next.harm = before.harm / match * match + attempts_alive(next.threads, symbol);
        if (next.harm == 0) return next.text;
        if (std::none_of(longer.begin(), longer.end(),
                         [&](const Try& t) { return alike(t, next); })) {
          longer.push_back(std::move(next));
        }
      }
    }
    std::stable_sort(longer.begin(), longer.end(),
                     [](const Try& a, const Try& b) { return a.harm < b.harm; });
    longer.resize(std::min(longer.size(), kWidth));
    beam = std::move(longer);
  }
  return beam[0].text;
}

}  // namespace edgeutils::regexcost
