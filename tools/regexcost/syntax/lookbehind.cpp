#include <algorithm>

#include "tools/regexcost/syntax/parser.h"

namespace edgeutils::regexcost {
namespace {

class FixedLength {
 public:
  FixedLength(const Tree& tree, bool numbers_are_unique)
      : tree_(tree), numbers_are_unique_(numbers_are_unique) {}

  std::uint64_t of(NodeId id) {
    const Node& node = tree_[id];
    switch (node.kind) {
      case Kind::atom: return of_atom(node);
      case Kind::sequence: return of_sequence(node);
      case Kind::choice: return of_choice(node);
      case Kind::group:
      case Kind::condition: return of(node.children.back());
      case Kind::repeat: return of_repeat(node);
      case Kind::backreference:
      case Kind::call: return of_reference(node);
      default: return 0;
    }
  }

 private:
  static void require(bool fixed, const Node& node) {
    if (!fixed) throw SyntaxError("lookbehind assertion is not fixed length", node.span.begin);
  }

  [[nodiscard]] std::uint64_t of_atom(const Node& node) const {
    const std::string text = tree_.atoms[node.value].alone.text.substr(tree_.settings.size());
    require(text != "\\R" && text != "\\X" && (text != "\\C" || !tree_.utf), node);
    return 1;
  }

  std::uint64_t of_sequence(const Node& node) {
    std::uint64_t length = 0;
    for (const NodeId child : node.children) {
      if (tree_[child].kind == Kind::verb && Verb(tree_[child].value) != Verb::other) break;
      length += of(child);
      require(length <= 65535, node);
    }
    return length;
  }

  std::uint64_t of_choice(const Node& node) {
    const std::uint64_t length = of(node.children[0]);
    for (std::size_t i = 1; i < node.children.size(); ++i) {
      require(of(node.children[i]) == length, node);
    }
    return length;
  }

  std::uint64_t of_repeat(const Node& node) {
    const Kind body = tree_[node.children[0]].kind;
    if (body == Kind::lookahead || body == Kind::anchor) return 0;
    require(node.min == node.max, node);
    return node.min * of(node.children[0]);
  }

  std::uint64_t of_reference(const Node& node) {
    constexpr std::size_t kDeepestReference = 200;
    const Span group = tree_[tree_.groups[node.value]].span;
    const bool inside_it = group.begin <= node.span.begin && node.span.end <= group.end;
    require(!inside_it && ((numbers_are_unique_ && !node.shared_name) || node.kind == Kind::call),
            node);
    if (const auto known = lengths_.find(node.value); known != lengths_.end()) return known->second;
    require(open_.size() < kDeepestReference &&
                std::find(open_.begin(), open_.end(), node.value) == open_.end(),
            node);
    open_.push_back(node.value);
    const std::uint64_t length = of(tree_.groups[node.value]);
    open_.pop_back();
    return lengths_[node.value] = length;
  }

  const Tree& tree_;
  bool numbers_are_unique_;
  std::vector<std::uint32_t> open_;
  std::map<std::uint32_t, std::uint64_t> lengths_;
};

}  // namespace

void check_lookbehinds(const Tree& tree, bool numbers_are_unique) {
  FixedLength length(tree, numbers_are_unique);
  for (const Node& node : tree.nodes) {
    if (node.kind != Kind::lookbehind) continue;
    for (const NodeId alternative : tree[node.children[0]].children) length.of(alternative);
  }
}

}  // namespace edgeutils::regexcost
