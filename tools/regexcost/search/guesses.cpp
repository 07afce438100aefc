#include "tools/regexcost/search/guesses.h"

#include <algorithm>
#include <random>

namespace edgeutils::regexcost {
namespace {

constexpr int kMostGuesses = 1000;
constexpr std::uint64_t kStepsForGuesses = 1'500'000;
constexpr std::uint64_t kOperationsForGuesses = 2'000'000;
constexpr std::size_t kLongestWalk = 8;

class Guesser {
 public:
  Guesser(const Model& model, Walker& walker) : model_(model), walker_(walker) {}

  // A wholly random input.
  Input blind() {
    std::string prefix = noise(2);
    std::string pump = one_of(~Symbols());
    pump += noise(3);
    return {{{std::move(prefix), std::move(pump)}}, noise(1)};
  }

  Input near(const Link& link) {
    std::string prefix = noise(1);
    prefix += walker_.path(Automaton::kStart, link.from).value_or("");
    prefix += noise(1);
    const std::size_t way = below(3);  // The link's own word, a walk, or both.
    WordShape shape = way == 0 ? WordShape() : link.pump;
    if (way != 1) append_walk(below(2) == 0 ? link.from : link.to, shape);
    for (std::size_t extra = below(3); extra > 0; --extra) {
      shape.insert(shape.begin() + std::ptrdiff_t(below(shape.size() + 1)), ~Symbols());
    }
    std::string pump;
    for (const Symbols& place : shape) pump += one_of(place);
    return {{{prefix, pump}}, noise(2)};
  }

  // Unlike the standard distributions, this is the same with every library.
  std::size_t below(std::size_t count) { return random_() % count; }

 private:
  void append_walk(StateId state, WordShape& shape) {
    const std::vector<State>& states = model_.automaton.states;
    for (std::size_t left = 1 + below(kLongestWalk); left > 0; --left) {
      const std::vector<Edge>& edges = states[state].edges;
      state = edges.empty() ? Automaton::kStart : edges[below(edges.size())].to;
      shape.push_back(states[state].label);
    }
  }

  std::string one_of(const Symbols& symbols) {
    const std::vector<Symbol>& all = model_.alphabet.distinct();
    std::vector<Symbol> members;
    std::copy_if(all.begin(), all.end(), std::back_inserter(members),
                 [&](Symbol symbol) { return symbols[symbol]; });
    if (members.empty()) members = all;
    return model_.alphabet.spell(members[below(members.size())]);
  }

  std::string noise(std::size_t longest) {
    std::string text;
    for (std::size_t left = below(longest + 1); left > 0; --left) text += one_of(~Symbols());
    return text;
  }

  const Model& model_;
  Walker& walker_;
  std::minstd_rand random_;
};

}  // namespace

std::optional<Input> guess_slow_input(const Model& model, StepCounter& counter) {
  std::vector<const Link*> links;
  for (const Link& link : model.links) {
    if (model.is_unbounded(link)) links.push_back(&link);
  }
  if (links.empty()) return std::nullopt;
  Budget steps(kStepsForGuesses, "");
  Budget budget(kOperationsForGuesses, "");
  GrowthEstimator estimator(counter, steps);
  Walker walker(model.automaton, model.alphabet, budget);
  Trials trials(model, estimator, walker);
  Guesser guesser(model, walker);
  try {
    for (int left = kMostGuesses; left > 0; --left) {
      Input guess =
          left % 2 == 0 ? guesser.near(*links[guesser.below(links.size())]) : guesser.blind();
      trials.attempt(guess);
      if (trials.degree() > kLinear) return guess;
    }
  } catch (const GaveUp&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace edgeutils::regexcost
