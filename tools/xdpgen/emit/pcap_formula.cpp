#include "tools/xdpgen/emit/pcap_formula.h"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "common/sketch/hash.h"
#include "tools/xdpgen/emit/pipeline.h"

namespace edgeutils::xdpgen::emit {

PcapFormula::PcapFormula(std::string primitive, bool deep) {
  Node node{
      .kind = Kind::primitive, .size = primitive.size(), .hash = hash_key(primitive), .deep = deep};
  node.primitive = std::move(primitive);
  node_ = std::make_shared<const Node>(std::move(node));
}

PcapFormula::PcapFormula(Kind kind, std::vector<PcapFormula> parts) {
  constexpr std::size_t kConnectiveAndBrackets = 7;
  Node node{.kind = kind, .parts = std::move(parts), .hash = static_cast<std::size_t>(kind)};
  for (const PcapFormula& part : node.parts) {
    node.size += part.size() + kConnectiveAndBrackets - (part.needs_brackets() ? 0 : 2);
    node.hash = hash_word(node.hash + part.node_->hash);
    node.deep = node.deep || part.node_->deep;
  }
  check_size(node.size);
  node_ = std::make_shared<const Node>(std::move(node));
}

void PcapFormula::check_size(std::size_t size) {
  constexpr std::size_t kLongestFilter = 4U << 20;
  if (size > kLongestFilter) throw Inexpressible("compile a filter of more than 4 MiB");
}

PcapFormula PcapFormula::joined(Kind kind, const std::vector<PcapFormula>& parts) {
  const auto hash = [](const PcapFormula& part) { return part.node_->hash; };
  std::unordered_set<PcapFormula, decltype(hash)> seen;
  std::vector<PcapFormula> kept;
  const auto keep = [&](const PcapFormula& part) {
    if (seen.insert(part).second) kept.push_back(part);
  };
  for (const PcapFormula& part : parts) {
    if (kind == Kind::all ? part.is_false() : part.is_true()) return part;
    if (part.node_->kind == kind) {
      std::ranges::for_each(part.node_->parts, keep);
    } else {
      keep(part);
    }
  }
  return kept.size() == 1 ? kept.front() : PcapFormula(kind, std::move(kept));
}

PcapFormula PcapFormula::any(std::vector<PcapFormula> parts) {
  std::stable_partition(parts.begin(), parts.end(),
                        [](const auto& part) { return !part.node_->deep; });
  return joined(Kind::any, parts);
}

PcapFormula PcapFormula::operator!() const {
  if (is_true()) return any({});
  if (is_false()) return all({});
  return node_->kind == Kind::negation ? node_->parts.front()
                                       : PcapFormula(Kind::negation, {*this});
}

bool PcapFormula::operator==(const PcapFormula& other) const {
  const Node& a = *node_;
  const Node& b = *other.node_;
  return &a == &b ||
         (a.hash == b.hash && a.kind == b.kind && a.primitive == b.primitive && a.parts == b.parts);
}

bool PcapFormula::is_positive() const {
  const auto positive = std::mem_fn(&PcapFormula::is_positive);
  if (node_->kind == Kind::all) return std::ranges::any_of(node_->parts, positive);
  return node_->kind != Kind::negation && std::ranges::all_of(node_->parts, positive);
}

std::string PcapFormula::text() const {
  std::string text = node_->kind == Kind::negation ? "not " : node_->primitive;
  for (const PcapFormula& part : node_->parts) {
    if (&part != node_->parts.data()) text += node_->kind == Kind::all ? " and " : " or ";
    text += part.needs_brackets() ? '(' + part.text() + ')' : part.text();
  }
  return text;
}

}  // namespace edgeutils::xdpgen::emit
