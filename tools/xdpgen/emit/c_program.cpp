#include <fmt/core.h>

#include <bit>
#include <map>

#include "common/base/text.h"
#include "common/packet/bytes.h"
#include "tools/xdpgen/emit/backends.h"
#include "tools/xdpgen/emit/c_filter.h"
#include "tools/xdpgen/emit/c_runtime.h"
#include "tools/xdpgen/emit/family.h"

namespace edgeutils::xdpgen::emit {
namespace {

using rules::Condition;
using rules::PacketField;
using Expressions = std::vector<std::string>;

std::string c_joined(const Expressions& parts, std::string_view connective) {
  if (parts.empty()) return connective == " && " ? "1" : "0";
  return parts.size() == 1 ? parts.front() : '(' + join(parts, connective) + ')';
}

std::string c_member(PacketField field) {
  const std::string_view name = rules::field_of(field).name;
  if (field >= PacketField::tcp_flags_fin) {
    return fmt::format("(p->flags >> {} & 1)",
                       static_cast<int>(field) - static_cast<int>(PacketField::tcp_flags_fin));
  }
  switch (field) {
    case PacketField::tcp_window_size_value: return "p->window";
    case PacketField::tcp_hdr_len: return "p->tcp_hdr_len";
    case PacketField::tcp_seq_raw: return "p->seq";
    case PacketField::tcp_ack_raw: return "p->ack";
    case PacketField::udp_length: return "p->udp_length";
    case PacketField::icmp_type:
    case PacketField::icmpv6_type: return "p->srcport";
    case PacketField::icmp_code:
    case PacketField::icmpv6_code: return "p->dstport";
    case PacketField::ip_opt_type: return "read_bytes(p, p->ip_offset + 20, 1)";
    default: return fmt::format("p->{}", name.substr(name.rfind('.') + 1));
  }
}

// What must hold for a packet to have the field.
Expressions c_presence(PacketField field) {
  if (protocol_with(field)) {
    return {"p->transport == " + to_upper(split(rules::field_of(field).name, '.').front())};
  }
  switch (field) {
    case PacketField::ip_opt_type: return {"p->version == 4", "p->hdr_len > 20"};
    case PacketField::ip_id:
    case PacketField::ip_flags_df:
    case PacketField::ip_flags_mf: return {"p->version == 4"};
    default: return {};
  }
}

std::string c_in_ranges(const std::string& unmasked, const Condition& test, bool in_hex) {
  const bool masked = test.mask != Condition::kNoMask;
  const std::string value = masked ? fmt::format("({} & {:#x})", unmasked, test.mask) : unmasked;
  const auto compare = [&](std::string_view relation, std::uint32_t number) {
    return in_hex || masked ? fmt::format("{} {} {:#x}", value, relation, number)
                            : fmt::format("{} {} {}", value, relation, number);
  };
  Expressions choices;
  for (const auto& [first, last] : test.ranges) {
    Expressions bounds;
    if (first > 0) bounds.push_back(compare(">=", first));
    if (last < rules::largest_value(test)) bounds.push_back(compare("<=", last));
    choices.push_back(first == last ? compare("==", first) : c_joined(bounds, " && "));
  }
  return c_joined(choices, " || ");
}

std::string c_bytes_test(const Condition& test) {
  Expressions parts = c_presence(test.field);
  std::string start = test.field == PacketField::ip ? "p->ip_offset" : "p->transport_offset";
  if (test.field == PacketField::udp_payload) start += " + 8";
  if (test.field == PacketField::tcp_payload) {
    parts.emplace_back("p->tcp_hdr_len >= 20");
    start += " + p->tcp_hdr_len";
  }
  const std::string read =
      test.kind == Condition::Kind::number
          ? c_member(test.field)
          : fmt::format("read_bytes(p, {} + {}, {})", start, test.offset, test.size);
  parts.push_back(fmt::format("(read = {}) >= 0", read));
  parts.push_back(c_in_ranges("read", test, true));
  return c_joined(parts, " && ");
}

std::uint32_t address_word(const IpAddress& address, int word) {
  return packet::load_be32(&address.bytes[4 * word]);
}

std::string c_in_prefix(const std::string& address, const Prefix& prefix) {
  Expressions words{fmt::format("p->version == {}", prefix.address.is_v6 ? 6 : 4)};
  for (int word = 0; 32 * word < prefix.length; ++word) {
    const std::uint32_t mask = word_mask(prefix.length, word);
    std::string value = fmt::format("{}[{}]", address, word);
    if (mask != UINT32_MAX) value = fmt::format("({} & {:#010x})", value, mask);
    words.push_back(fmt::format("{} == {:#010x}", value, address_word(prefix.address, word)));
  }
  return c_joined(words, " && ");
}

// clang 14 silently miscompiles a jump over more than 32,767 instructions, so a large program is
// cut into functions. These sizes are generous guesses, in instructions.
constexpr std::size_t kFunctionSize = 8000;
constexpr std::size_t kLargestRule = 24'000;
constexpr std::size_t kComparisonSize = 4;
constexpr std::size_t kReadSize = 30;
constexpr std::size_t kSearchStepSize = 16;  // For each word of the address.
constexpr std::size_t kRateTestSize = 120;

class CProgram {
 public:
  std::string write(const Plan& plan) {
    std::string calls;
    if (!plan.allowed.empty()) {
      calls += fmt::format("  if ({} == XDP_PASS) return XDP_PASS;\n",
                           add_functions("Traffic that no rule may drop", plan.allowed));
    }
    for (const Stage& stage : plan.stages) {
      calls += fmt::format("  if ({} == XDP_DROP) return XDP_DROP;\n",
                           add_functions("Ruleset " + stage.name, stage.steps));
    }
    std::string text(kCPrelude);
    if (reads_bytes_) text += kCReadBytes;
    if (!tables_.empty()) text += kCSearchTable;
    if (limits_rates_) text += kCRateLimit;
    return text + fmt::format(R"(
/* Packets per rule, in the order below. Read it with: bpftool map dump name rules.bss */
u64 hits[{}];

#define RULES {}
{}{}
__attribute__((section("xdp"), used)) int xdpgen_rules(struct xdp_md *context) {{
  struct packet packet = {{context}};
  if (!parse(&packet)) return XDP_PASS;
{}  return XDP_PASS;
}}

__attribute__((section("license"), used)) char LICENSE[] = "Dual MIT/GPL";
)",
                              std::max(counters_, 1),
                              size_ > kFunctionSize ? "static __attribute__((noinline))" : "INLINE",
                              definitions_, functions_, calls);
  }

 private:
  // Gives an expression for the verdict of the first step that has one, or else 0.
  std::string add_functions(std::string_view title, const std::vector<Step>& steps) {
    Expressions calls;
    for (auto step = steps.begin(); step != steps.end() || calls.empty();) {
      std::string body;
      for (const std::size_t start = size_; step != steps.end() && size_ - start < kFunctionSize;
           ++step) {
        body += translating(*step->rule, "an XDP program in C", [&] { return statement(*step); });
      }
      const std::string name = next_name("rules");
      functions_ +=
          fmt::format(R"(
/* {}{} */
RULES int {}(const struct packet *p) {{
  s64 read __attribute__((unused));
{}  return 0;
}}
)",
                      comment_text(title), calls.empty() ? "" : ", continued", name, body);
      calls.push_back(name + "(&packet)");
    }
    return c_joined(calls, " ?: ");
  }

  std::string statement(const Step& step) {
    const std::size_t start = size_;
    const rules::Rule& rule = *step.rule;
    Expressions tests{step.condition ? expression(*step.condition)
                                     : filter_call(*rule.match.filter)};
    if (step.limited()) add_rate_test(step, tests);
    if (size_ - start > kLargestRule) throw Inexpressible("hold so many tests in one rule");
    size_ += 2 * kComparisonSize;
    std::string test = c_joined(tests, " && ");
    if (tests.size() == 1 && (!step.condition || step.condition->children.size() < 2))
      test = '(' + test + ')';
    std::string_view verdict =
        step.action() == rules::Action::block ? "    return XDP_DROP;\n" : "";
    if (step.action() == rules::Action::skip) verdict = "    return XDP_PASS;\n";
    return fmt::format(
        "  /* {}: {} */\n  if {} {{\n    __sync_fetch_and_add(&hits[{}], 1);\n{}  }}\n",
        comment_text(rule.id), comment_text(rule.match.text, 400), test, counters_++, verdict);
  }

  std::string expression(const Condition& condition) {
    Expressions parts;
    for (const Condition& child : condition.children) parts.push_back(expression(child));
    switch (condition.kind) {
      case Condition::Kind::all_of: return c_joined(parts, " && ");
      case Condition::Kind::any_of: return c_joined(parts, " || ");
      case Condition::Kind::negation: return "!(" + parts.front() + ')';
      case Condition::Kind::odd_of:
        // Each side has its own `read`, since C leaves the order of the two open.
        for (std::string& part : parts)
          part = "({ s64 read __attribute__((unused)); !!(" + part + "); })";
        return c_joined(parts, " ^ ");
      case Condition::Kind::address: return address_test(condition);
      default: break;
    }
    size_ += (1 + condition.ranges.size()) * kComparisonSize;
    if (condition.kind == Condition::Kind::bytes || condition.field == PacketField::ip_opt_type) {
      reads_bytes_ = true;
      size_ += kReadSize;
      return c_bytes_test(condition);
    }
    parts = c_presence(condition.field);
    parts.push_back(c_in_ranges(c_member(condition.field), condition, false));
    return c_joined(parts, " && ");
  }

  std::string address_test(const Condition& test) {
    constexpr std::size_t kMostInline = 8;
    const std::string address = c_member(test.field);
    Expressions choices;
    for (const int version : {4, 6}) {
      const Condition part = for_version(test, version);
      if (part.is_true()) choices.push_back(fmt::format("p->version == {}", version));
      if (!part.set) continue;
      const std::size_t words = version == 4 ? 1 : 4;
      if (part.set->addresses.size() <= kMostInline &&
          prefixes_of(*part.set).size() <= kMostInline) {
        for (const Prefix& prefix : prefixes_of(*part.set)) {
          choices.push_back(c_in_prefix(address, prefix));
          size_ += (1 + words) * kComparisonSize;
        }
        continue;
      }
      size_ += (2 + std::bit_width(part.set->addresses.size())) * words * kSearchStepSize;
      std::string& arguments = tables_[{test.set.get(), version}];
      if (arguments.empty()) arguments = add_table(part.set->addresses);
      choices.push_back(
          fmt::format("(p->version == {} && in_table({}, {}))", version, address, arguments));
    }
    return c_joined(choices, " || ");
  }

  // Gives the last three arguments of in_table(). The last range repeats up to a power of two.
  std::string add_table(const std::vector<expr::AddressRange>& ranges) {
    const int words = ranges.front().first.bits() / 32;
    const std::size_t rows = std::bit_ceil(ranges.size());
    const std::string name = next_name("addresses");
    definitions_ += fmt::format("\nconst u32 {}[] = {{\n", name);
    for (std::size_t row = 0; row < rows; ++row) {
      const expr::AddressRange& range = ranges[std::min(row, ranges.size() - 1)];
      definitions_ += ' ';
      for (int word = 0; word < 2 * words; ++word) {
        definitions_ += fmt::format(
            " {:#010x},", address_word(word < words ? range.first : range.last, word % words));
      }
      definitions_ += '\n';
    }
    definitions_ += "};\n";
    return fmt::format("{}, {}, {}", words, name, std::countr_zero(rows));
  }

  std::string filter_call(const packet::ClassicFilter& filter) {
    const std::string name = next_name("filter");
    definitions_ += classic_filter_in_c(filter, name);
    reads_bytes_ = true;
    size_ += filter.program().size() * kReadSize / 2;
    return name + "(p)";
  }

  void add_rate_test(const Step& step, Expressions& tests) {
    const rules::RateLimit& limit = *step.rule->ratelimit;
    if (limit.mitigation_timeout != Duration::zero()) {
      throw Inexpressible("keep blocking for a mitigation_timeout");
    }
    limits_rates_ = true;
    size_ += kRateTestSize;
    std::string key = "0";
    for (const rules::KeyPart& part : step.key) {
      for (const std::string& needed : c_presence(part.field)) tests.push_back(needed);
      reads_bytes_ = reads_bytes_ || part.field == PacketField::ip_opt_type;
      const bool is_address = part.field <= PacketField::ip_dst;
      if (!is_address) key = fmt::format("mix({}, {})", key, c_member(part.field));
      for (int word = 0; is_address && word < 4; ++word) {
        key = fmt::format("mix({}, {}[{}] & (p->version == 4 ? {:#x} : {:#x}))", key,
                          c_member(part.field), word, word_mask(part.v4_bits, word),
                          word_mask(part.v6_bits, word));
      }
    }
    const int slots = step.key.empty() ? 1 : 65536;
    const std::string name = next_name("allowances");
    definitions_ += fmt::format("\nstruct allowance {}[{}];\n", name, slots);
    tests.push_back(fmt::format("over_rate({}, {}, {}, {}ULL, {}ULL)", name, slots - 1, key,
                                limit.period.count() / limit.requests_per_period,
                                limit.period.count()));
  }

  std::string next_name(std::string_view kind) { return fmt::format("{}_{}", kind, ++names_); }

  std::string definitions_;
  std::string functions_;
  std::map<std::pair<const expr::ValueSet*, int>, std::string> tables_;
  int names_ = 0;
  int counters_ = 0;
  std::size_t size_ = 0;  // Of the rules so far.
  bool reads_bytes_ = false;
  bool limits_rates_ = false;
};

}  // namespace

std::string as_c_program(const Plan& plan) { return CProgram().write(plan); }

}  // namespace edgeutils::xdpgen::emit
