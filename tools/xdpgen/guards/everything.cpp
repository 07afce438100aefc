#include "tools/xdpgen/guards/everything.h"

#include <linux/filter.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "common/packet/view.h"
#include "tools/xdpgen/compiler/frame.h"
#include "tools/xdpgen/ranges.h"

namespace edgeutils::xdpgen {
namespace {

using Span = expr::Range<std::uint32_t>;

constexpr std::size_t kMostEdgesTried = 64;

// Looks for a packet that a condition does not match, by giving one field after another the values
// at the edges of the ranges that it is tested against.
class Search {
 public:
  Search(const rules::Condition& root, int version) : root_(root), version_(version) {}

  bool finds_exception() {
    const rules::Condition* open = nullptr;
    if (const std::optional<bool> result = evaluate(root_, open)) return !*result;
    if (--budget_ < 0) return true;
    const bool needs_protocol = place_of(open->field).protocol >= 0 && !chosen_.contains(kProtocol);
    const Unknown unknown = needs_protocol ? kProtocol : unknown_of(*open);
    for (const Choice& choice : choices_for(unknown)) {
      chosen_[unknown] = choice;
      if (finds_exception()) return true;
    }
    chosen_.erase(unknown);
    return false;
  }

 private:
  using Kind = rules::Condition::Kind;
  using Field = rules::PacketField;
  using Unknown = std::tuple<Field, std::uint32_t, std::uint32_t>;  // With offset and size.
  struct Choice {
    std::int64_t number = -1;  // -1 if the packet lacks it.
    IpAddress address;
  };
  static constexpr Unknown kProtocol{Field::ip_proto, 0, 0};

  static Unknown unknown_of(const rules::Condition& test) {
    return {test.field, test.offset, test.size};
  }

  // Nothing if that depends on a value not yet chosen; `open` then points at a test of it.
  std::optional<bool> evaluate(const rules::Condition& node, const rules::Condition*& open) const {
    if (node.kind >= Kind::number) return evaluate_test(node, open);
    std::size_t holding = 0;
    bool undecided = false;
    for (const rules::Condition& child : node.children) {
      const std::optional<bool> result = evaluate(child, open);
      if (node.kind == Kind::all_of && result == false) return false;
      if (node.kind == Kind::any_of && result == true) return true;
      undecided = undecided || !result;
      holding += result == true ? 1 : 0;
    }
    if (undecided) return std::nullopt;
    if (node.kind == Kind::negation) return holding == 0;
    return node.kind == Kind::all_of || holding % 2 == 1;
  }

  std::optional<bool> evaluate_test(const rules::Condition& test,
                                    const rules::Condition*& open) const {
    const int protocol = place_of(test.field).protocol;
    if (protocol >= 0 && chosen_.contains(kProtocol) && chosen_.at(kProtocol).number != protocol) {
      return false;
    }
    const auto found = chosen_.find(unknown_of(test));
    if (found == chosen_.end()) {
      if (open == nullptr) open = &test;
      return std::nullopt;
    }
    const Choice& choice = found->second;
    if (test.kind == Kind::address) return test.set->contains(choice.address);
    return choice.number >= 0 && accepts(test, static_cast<std::uint32_t>(choice.number));
  }

  [[nodiscard]] Span span_of(Field field) const {
    const std::uint32_t header = version_ == 4 ? 20 : 40;
    const auto version = static_cast<std::uint32_t>(version_);
    switch (field) {
      case Field::ip_version: return {version, version};
      case Field::ip_len: return {header, UINT16_MAX};
      case Field::ip_hdr_len: return {header, version_ == 4 ? 60 : header};
      case Field::ip_ttl: return {1, UINT8_MAX};
      default: return {0, rules::largest_value({.kind = Kind::number, .field = field})};
    }
  }

  void add_edges(const rules::Condition& node, const Unknown& unknown,
                 std::vector<Choice>& choices) const {
    for (const rules::Condition& child : node.children) add_edges(child, unknown, choices);
    if (node.kind < Kind::number || unknown_of(node) != unknown) return;
    const std::size_t most = choices.size() + kMostEdgesTried;
    const std::int64_t step = node.mask & -node.mask;
    for (const Span& span : node.ranges) {
      if (choices.size() >= most) return;
      choices.insert(choices.end(), {{span.first, {}}, {span.last + step, {}}});
    }
    if (node.kind != Kind::address) return;
    for (const auto& [first, last] : node.set->addresses) {
      if (choices.size() >= most) return;
      if (first.is_v6 != (version_ == 6)) continue;
      choices.insert(choices.end(), {{0, first}, {0, next_address(last).value_or(last)}});
    }
  }

  [[nodiscard]] std::vector<Choice> choices_for(const Unknown& unknown) const {
    const auto [field, offset, size] = unknown;
    std::vector<Choice> choices{{0, {.is_v6 = version_ == 6}}};
    add_edges(root_, unknown, choices);
    if (field == Field::ip_src || field == Field::ip_dst) return choices;
    if (size == 0) {
      const Span span = span_of(field);
      if (unknown == kProtocol)
        choices.insert(choices.end(), {{1, {}}, {6, {}}, {17, {}}, {58, {}}});
      for (Choice& choice : choices) {
        choice.number = std::clamp<std::int64_t>(choice.number, span.first, span.last);
      }
    }
    const bool only_ipv4 =
        field == Field::ip_id || field == Field::ip_flags_df || field == Field::ip_flags_mf;
    if (only_ipv4 && version_ == 6) choices.clear();
    if (size != 0 || field == Field::ip_opt_type || choices.empty()) choices.emplace_back();
    return choices;
  }

  const rules::Condition& root_;
  int version_;
  int budget_ = 2000;
  std::map<Unknown, Choice> chosen_;
};

// The least and the most that the accumulator can hold after the instruction.
Span accumulator_after(const packet::ClassicInstruction& instruction, Span before, int version) {
  const std::uint32_t ether_type = version == 4 ? 0x0800 : 0x86dd;
  if (instruction.code == (BPF_LD | BPF_H | BPF_ABS) && instruction.k == 12) {
    return {ether_type, ether_type};
  }
  if (instruction.code == (BPF_LD | BPF_LEN)) return {version == 4 ? 34U : 54U, UINT16_MAX};
  if (instruction.code == (BPF_LD | BPF_IMM)) return {instruction.k, instruction.k};
  if (instruction.code == (BPF_LD | BPF_B | BPF_ABS)) return {0, UINT8_MAX};
  const int kind = BPF_CLASS(instruction.code);
  return kind == BPF_LD || kind == BPF_ALU || kind == BPF_MISC ? Span{0, UINT32_MAX} : before;
}

// Whether the comparison can be true, and whether it can be false.
std::pair<bool, bool> outcomes(const packet::ClassicInstruction& jump, Span value) {
  switch (jump.code) {
    case BPF_JMP | BPF_JEQ:
      return {value.first <= jump.k && jump.k <= value.last, value != Span{jump.k, jump.k}};
    case BPF_JMP | BPF_JGT: return {value.last > jump.k, value.first <= jump.k};
    case BPF_JMP | BPF_JGE: return {value.last >= jump.k, value.first < jump.k};
    default: return {true, true};
  }
}

bool filter_accepts_all(std::span<const packet::ClassicInstruction> program, int version) {
  std::vector<std::optional<Span>> reached(program.size());
  reached.front() = Span{0, 0};
  for (std::size_t at = 0; at < program.size(); ++at) {
    const std::optional<Span> before = reached[at];
    if (!before) continue;
    const packet::ClassicInstruction& instruction = program[at];
    const Span value = accumulator_after(instruction, *before, version);
    const auto reach = [&](std::size_t distance) {
      std::optional<Span>& target = reached.at(at + 1 + distance);
      const Span old = target.value_or(value);
      target = {std::min(old.first, value.first), std::max(old.last, value.last)};
    };
    if (BPF_CLASS(instruction.code) == BPF_RET) {
      if (instruction.k == 0) return false;
    } else if (BPF_CLASS(instruction.code) != BPF_JMP) {
      reach(0);
    } else if (BPF_OP(instruction.code) == BPF_JA) {
      reach(instruction.k);
    } else {
      const auto [can_hold, can_fail] = outcomes(instruction, value);
      if (can_hold) reach(instruction.jump_true);
      if (can_fail) reach(instruction.jump_false);
    }
  }
  return true;
}

}  // namespace

bool matches_everything(const PlannedRule& rule, int ip_version) {
  if (const auto& filter = rule.rule.match.filter) {
    return filter_accepts_all(filter->program(), ip_version);
  }
  return !Search(rule.condition, ip_version).finds_exception();
}

}  // namespace edgeutils::xdpgen
