#include <fmt/core.h>

#include <bit>
#include <map>

#include "common/base/text.h"
#include "common/packet/bytes.h"
#include "common/rules/lower_dns.h"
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

std::string c_name(PacketField field) { return replace_all(rules::row_of(field).name, ".", "_"); }

// `bytes` is an expression for the bytes at a place of the row.
std::string c_value(const rules::FieldRow& row, const rules::Place& place, std::string bytes) {
  if (place.mask != rules::kAllBits) bytes = fmt::format("({} & {:#x})", bytes, place.mask);
  if (row.form == rules::Form::flag) return bytes + " != 0";
  if (place.shift() != 0) bytes = fmt::format("({} >> {})", bytes, place.shift());
  if (place.unit != 1) bytes += fmt::format(" * {}", place.unit);
  return place.plus == 0 ? bytes : fmt::format("{} + {}", bytes, place.plus);
}

// The members of `struct packet`, and the macros with which the parser fills them.
std::string c_field_macros() {
  using rules::Header;
  const auto is_member = [](const rules::FieldRow& row) {
    return row.is_number() && !rules::bits_holding(row.field) && row.header != Header::dns;
  };
  const auto macro = [&](std::string_view name, int version,
                         std::initializer_list<Header> headers) {
    std::string text = fmt::format("\n#define KEEP_{}_FIELDS(header)", name);
    for (const rules::FieldRow& row : rules::kFieldTable) {
      const rules::Place& place = row.place_in(version);
      if (!is_member(row) || place.is_computed() || std::ranges::count(headers, row.header) == 0)
        continue;
      const std::string bytes = fmt::format("be{}(header + {})", 8 * place.width, place.offset);
      text += fmt::format(
          " \\\n  p->{} = {};", c_name(row.field),
          place.is_constant() ? std::to_string(place.plus) : c_value(row, place, bytes));
    }
    return text + '\n';
  };
  std::string members = "\n#define FIELDS";
  for (const rules::FieldRow& row : rules::kFieldTable) {
    if (is_member(row)) members += fmt::format(" \\\n  u32 {};", c_name(row.field));
  }
  return members + '\n' + macro("IPV4", 4, {Header::ip, Header::ipv4}) +
         macro("IPV6", 6, {Header::ip}) + macro("TCP", 4, {Header::tcp}) +
         macro("UDP", 4, {Header::udp}) + macro("ICMP", 4, {Header::icmp}) +
         macro("ICMPV6", 6, {Header::icmpv6});
}

// Whether the field is read from the frame when a rule asks, and is -1 if the frame ends before it.
bool is_read_late(PacketField field) {
  const rules::FieldRow& row = rules::row_of(field);
  return row.header == rules::Header::ipv4_options ||
         (row.header == rules::Header::dns_question && !row.place.is_computed());
}

std::string c_member(PacketField field) {
  const rules::FieldRow& row = rules::row_of(field);
  if (const auto bits = rules::bits_holding(field)) {
    return '(' + c_value(row, row.place, c_member(*bits)) + ')';
  }
  if (!is_read_late(field)) return "p->" + c_name(field);
  return fmt::format("read_bytes(p, p->{} + {}, {})",
                     row.header == rules::Header::dns_question ? "name_end" : "ip_offset",
                     row.place.offset, row.place.width);
}

// What must hold for a packet to have the field.
Expressions c_presence(PacketField field) {
  const rules::Header header = rules::row_of(field).header;
  switch (header) {
    case rules::Header::ip: return {};
    case rules::Header::ipv4: return {"p->ip_version == 4"};
    case rules::Header::ipv4_options: return {"p->ip_version == 4", "p->ip_hdr_len > 20"};
    case rules::Header::dns_question: return {"p->name_end != 0"};
    default: return {"p->transport == " + to_upper(c_name(rules::bytes_of(header)))};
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

std::string c_suffix_test(const Condition& test) {
  Expressions parts = c_presence(test.field);
  parts.push_back(fmt::format("p->dns_qry_name_len >= {}", test.size));
  parts.push_back(fmt::format("(p->name_dots & {:#x}ULL) == {:#x}ULL",
                              UINT64_MAX >> (64 - test.size), rules::suffix_dots(test)));
  for (const Condition& word : rules::suffix_bytes(test)) {
    parts.push_back(c_in_ranges(
        fmt::format("read_bytes(p, p->name_end - {}, {})", test.size + 1 - word.offset, word.size),
        word, true));
  }
  return c_joined(parts, " && ");
}

std::uint32_t address_word(const IpAddress& address, int word) {
  return packet::load_be32(&address.bytes[4 * word]);
}

std::string c_in_prefix(const std::string& address, const Prefix& prefix) {
  Expressions words{fmt::format("p->ip_version == {}", prefix.address.is_v6 ? 6 : 4)};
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
  std::string write(const Pipeline& pipeline) {
    std::string calls;
    if (!pipeline.allowed.empty()) {
      calls += fmt::format("  if ({} == XDP_PASS) return XDP_PASS;\n",
                           add_functions("Traffic that no rule may drop", pipeline.allowed));
    }
    for (const Stage& stage : pipeline.stages) {
      calls += fmt::format("  if ({} == XDP_DROP) return XDP_DROP;\n",
                           add_functions("Ruleset " + stage.name, stage.steps));
    }
    std::string text = std::string(kCOpening) + c_field_macros() + std::string(kCParser);
    if (reads_bytes_) text += kCReadBytes;
    if (reads_names_) {
      text += kCParseQuestion;
      calls.insert(0, "  parse_question(&packet);\n");
    }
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
    note_use_of(condition.field);
    if (condition.kind == Condition::Kind::name_suffix) {
      size_ += (condition.size / 4 + 2) * kReadSize;
      return c_suffix_test(condition);
    }
    if (condition.kind == Condition::Kind::bytes || is_read_late(condition.field)) {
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
      if (part.is_true()) choices.push_back(fmt::format("p->ip_version == {}", version));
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
          fmt::format("(p->ip_version == {} && in_table({}, {}))", version, address, arguments));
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
      note_use_of(part.field);
      const bool is_address = part.field <= PacketField::ip_dst;
      if (!is_address) key = fmt::format("mix({}, {})", key, c_member(part.field));
      for (int word = 0; is_address && word < 4; ++word) {
        key = fmt::format("mix({}, {}[{}] & (p->ip_version == 4 ? {:#x} : {:#x}))", key,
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

  void note_use_of(PacketField field) {
    const rules::FieldRow& row = rules::row_of(field);
    reads_names_ = reads_names_ || row.header == rules::Header::dns_question;
    reads_bytes_ =
        reads_bytes_ || reads_names_ || row.form == rules::Form::bytes || is_read_late(field);
  }

  std::string next_name(std::string_view kind) { return fmt::format("{}_{}", kind, ++names_); }

  std::string definitions_;
  std::string functions_;
  std::map<std::pair<const expr::ValueSet*, int>, std::string> tables_;
  int names_ = 0;
  int counters_ = 0;
  std::size_t size_ = 0;  // Of the rules so far.
  bool reads_bytes_ = false;
  bool reads_names_ = false;
  bool limits_rates_ = false;
};

}  // namespace

std::string as_c_program(const Pipeline& pipeline) { return CProgram().write(pipeline); }

}  // namespace edgeutils::xdpgen::emit
