#include "tools/regexcost/search/model.h"

#include <algorithm>

namespace edgeutils::regexcost {

Model::Model(Tree parsed, const Pcre& compiled, Budget& budget)
    : tree(std::move(parsed)), alphabet(tree), minimum_length(compiled.minimum_length()) {
  if (const std::optional<char> byte = compiled.required_byte())
    required = alphabet.ending_with(*byte);
  survey_repeats();
  collect_words();
  find_ambiguity(budget);
}

void Model::find_ambiguity(Budget& budget) {
  if (!alphabet.complete()) why_incomplete = "it names too many different characters outside ASCII";
  try {
    const Positions positions = build_positions(tree, alphabet, budget);
    if (positions.recursive) {
      why_incomplete = "it is recursive, which no finite automaton describes";
      has_unbounded_repeat = true;
    }
    automaton = build_automaton(positions, tree, alphabet);
    find_links(automaton, budget, links);
  } catch (const GaveUp& reason) {
    why_incomplete = reason.what();
    if (automaton.states.empty()) automaton = build_automaton(no_positions(), tree, alphabet);
    const auto calls = [](const Node& node) { return node.kind == Kind::call; };
    if (std::any_of(tree.nodes.begin(), tree.nodes.end(), calls)) has_unbounded_repeat = true;
  }
  const bool explodes = !why_incomplete.empty() || (!links.empty() && links[0].exponential());
  bound = explodes ? kExponential : longest_chain(automaton, links);
}

void Model::survey_repeats() {
  constexpr std::size_t kCeiling = 1U << 20U;
  constexpr std::size_t kWide = 8;
  std::vector<std::size_t> longest(tree.nodes.size());
  for (NodeId id = 0; id < tree.nodes.size(); ++id) {
    const Node& node = tree[id];
    std::size_t length = node.kind == Kind::atom ? 1 : 0;
    for (const NodeId child : node.children) {
      length =
          node.kind == Kind::choice ? std::max(length, longest[child]) : length + longest[child];
    }
    if (node.kind == Kind::repeat) {
      const std::size_t count = node.max == kUnbounded ? std::max(node.min, 1U) : node.max;
      length *= count;
      has_unbounded_repeat = has_unbounded_repeat || node.max == kUnbounded;
      has_wide_repeat = has_wide_repeat || count > kWide;
      has_long_minimum = has_long_minimum || node.min > kWide;
      if (tree[node.children[0]].kind != Kind::atom) {
        largest_group_count_ = std::max(largest_group_count_, count);
      }
    }
    longest[id] = std::min(length, kCeiling);
    longest_finite_match_ = std::max(longest_finite_match_, longest[id]);
  }
}

std::size_t Model::pumps_past_bounds(const Input& input) const {
  std::size_t shortest = input.stages[0].pump.size();
  for (const Stage& stage : input.stages)
    shortest = std::min(shortest, alphabet.read(stage.pump).size());
  return std::max(longest_finite_match_ / shortest, largest_group_count_) + 4;
}

void Model::append_sample(NodeId id, std::string& text) const {
  constexpr std::size_t kLongestSample = 256;
  const Node& node = tree[id];
  if (node.kind == Kind::atom) {
    const auto& symbols = alphabet.distinct();
    const auto member = std::find_if(symbols.begin(), symbols.end(), [&](Symbol symbol) {
      return alphabet.members(node.value)[symbol];
    });
    if (member != symbols.end()) text += alphabet.spell(*member);
  } else if (node.kind == Kind::choice || node.kind == Kind::group) {
    append_sample(node.children[0], text);
  } else if (node.kind == Kind::sequence) {
    for (const NodeId child : node.children) append_sample(child, text);
  } else if (node.kind == Kind::repeat && node.min > 0) {
    std::string once;
    append_sample(node.children[0], once);
    for (std::uint32_t i = 0; i < node.min && !once.empty() && text.size() < kLongestSample; ++i) {
      text += once;
    }
  }
}

void Model::collect_words() {
  const bool conditional = std::any_of(tree.nodes.begin(), tree.nodes.end(), [](const Node& node) {
    return node.kind == Kind::condition;
  });
  for (const Node& node : tree.nodes) {
    if (conditional && node.kind == Kind::group && node.value == 1)
      append_sample(node.children[0], lookahead_text);
    if (node.kind == Kind::lookahead && !node.negated)
      append_sample(node.children[0], lookahead_text);
    if (node.kind != Kind::sequence) continue;
    std::string word;
    const auto finish = [&] {
      if (word.size() > 1) words.push_back(word);
      word.clear();
    };
    for (const NodeId child : node.children) {
      const Node& item = tree[child];
      const auto literal = item.kind == Kind::atom ? tree.atoms[item.value].literal : std::nullopt;
      if (literal) {
        word += *literal;
      } else {
        finish();
      }
    }
    finish();
  }
}

}  // namespace edgeutils::regexcost
