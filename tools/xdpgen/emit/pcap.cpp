#include <fmt/core.h>

#include "common/base/text.h"
#include "common/packet/view.h"
#include "common/rules/lower_dns.h"
#include "tools/xdpgen/emit/backends.h"
#include "tools/xdpgen/emit/family.h"
#include "tools/xdpgen/emit/pcap_formula.h"

namespace edgeutils::xdpgen::emit {
namespace {

using rules::Condition;
using rules::PacketField;
using Formula = PcapFormula;

Formula pcap_relation(const std::string& value, const Condition& test, bool deep = false) {
  const bool masked = test.mask != Condition::kNoMask;
  const std::string subject = masked ? fmt::format("{} & {:#x}", value, test.mask) : value;
  const bool in_hex = masked || deep || value == "tcp[13]";
  const auto compare = [&](std::string_view relation, std::uint32_t number) {
    std::string text =
        fmt::format("{} {} {}", subject, relation,
                    in_hex && number > 0 ? fmt::format("{:#04x}", number) : std::to_string(number));
    return deep ? Formula::deep(std::move(text)) : Formula(std::move(text));
  };
  const auto gaps = rules::rejected_values(test);
  if (gaps.size() == 1 && gaps[0].first == gaps[0].last) return compare("!=", gaps[0].first);
  std::vector<Formula> choices;
  for (const auto& [first, last] : test.ranges) {
    if (first == last) {
      choices.push_back(compare("=", first));
    } else if (last == rules::largest_value(test)) {
      choices.push_back(compare(">=", first));
    } else {
      choices.push_back(Formula::all(
          {first == 0 ? Formula::all({}) : compare(">=", first), compare("<=", last)}));
    }
  }
  return Formula::any(std::move(choices));
}

// A condition that for_version() has been through, in tcpdump's syntax.
class PcapTranslator {
 public:
  explicit PcapTranslator(int version) : v4_(version == 4) {}

  [[nodiscard]] Formula formula(const Condition& condition) const {
    std::vector<Formula> parts;
    parts.reserve(condition.children.size());
    for (const Condition& child : condition.children) parts.push_back(formula(child));
    switch (condition.kind) {
      case Condition::Kind::all_of: return Formula::all(parts);
      case Condition::Kind::any_of: return Formula::any(parts);
      case Condition::Kind::negation: return !parts.front();
      case Condition::Kind::odd_of: return odd(parts);
      case Condition::Kind::number: return number(condition);
      case Condition::Kind::bytes: return bytes(condition);
      case Condition::Kind::name_suffix: return question(condition);
      default: return addresses(condition);
    }
  }

 private:
  // Each part is written twice at each level, so the levels must be few.
  static Formula odd(std::span<const Formula> parts) {
    if (parts.size() == 1) return parts.front();
    const Formula left = odd(parts.first((parts.size() + 1) / 2));
    const Formula right = odd(parts.last(parts.size() / 2));
    return Formula::any({Formula::all({left, !right}), Formula::all({!left, right})});
  }

  static Formula addresses(const Condition& test) {
    std::vector<Formula> choices;
    for (const Prefix& prefix : prefixes_of(*test.set)) {
      choices.emplace_back(fmt::format("{} {} {}",
                                       test.field == PacketField::ip_src ? "src" : "dst",
                                       prefix.is_host() ? "host" : "net", to_string(prefix)));
    }
    return Formula::any(std::move(choices));
  }

  [[nodiscard]] Formula number(const Condition& test) const {
    const std::string_view name = rules::field_of(test.field).name;
    if (rules::row_of(test.field).header == rules::Header::dns_question) return question(test);
    if (name.ends_with("port") && test.mask == Condition::kNoMask) return ports(test, name);
    if (test.field == PacketField::ip_proto) return protocols(test);
    if (!v4_ && test.field == PacketField::ip_fragmented) {
      const Formula is = Formula::all({"ip6[6] = 44", "ip6[42:2] & 0xfff9 != 0"});
      return Formula::any(
          {accepts(test, 1) ? is : Formula::any({}), accepts(test, 0) ? !is : Formula::any({})});
    }
    if (!v4_ && test.field == PacketField::ip_frag_offset) {
      return Formula::any({Formula::all({"ip6[6] = 44", pcap_relation("(ip6[42:2] >> 3)", test)}),
                           accepts(test, 0) ? "ip6[6] != 44" : Formula::any({})});
    }
    return formula(as_header_bytes(test, v4_ ? 4 : 6));
  }

  // `name` is like "udp.srcport".
  static Formula ports(const Condition& test, std::string_view name) {
    const std::string side = fmt::format("{} {}", name.substr(0, 3), name.substr(4, 3));
    std::vector<Formula> choices;
    for (const auto& [first, last] : test.ranges) {
      choices.emplace_back(first == last ? fmt::format("{} port {}", side, first)
                                         : fmt::format("{} portrange {}-{}", side, first, last));
    }
    return Formula::any(std::move(choices));
  }

  [[nodiscard]] Formula protocols(const Condition& test) const {
    std::vector<Formula> accepted;
    std::vector<Formula> rejected;
    for (std::uint32_t protocol = 0; protocol < 256; ++protocol) {
      std::string text = fmt::format("{} proto {}", v4_ ? "ip" : "ip6", protocol);
      if (protocol == packet::kProtocolTcp) text = "tcp";
      if (protocol == packet::kProtocolUdp) text = "udp";
      if (protocol == packet::kProtocolIcmp && v4_) text = "icmp";
      (accepts(test, protocol) ? accepted : rejected).emplace_back(std::move(text));
    }
    if (accepted.size() <= 8) return Formula::any(accepted);
    if (rejected.size() <= 8) return !Formula::any(rejected);
    if (v4_) return pcap_relation("ip[9]", test);
    return Formula::any({Formula::all({"ip6[6] != 44", pcap_relation("ip6[6]", test)}),
                         Formula::all({"ip6[6] = 44", pcap_relation("ip6[40]", test)})});
  }

  [[nodiscard]] Formula question(const Condition& test) const {
    // libpcap's optimiser miscompiles nested offsets, and leaves a filter with protochain alone.
    return Formula::all({formula(rules::has_dns_question()),
                         v4_ ? "ip protochain 17" : "ip6 protochain 17", from_label(test, 0, "")});
  }

  // A filter has no loops or variables, so a label's place is the sum of the lengths before it,
  // written out, and each label doubles the text. `lengths` is that sum, with a + after each term.
  [[nodiscard]] Formula from_label(const Condition& test, std::uint32_t label,
                                   const std::string& lengths) const {
    constexpr std::uint32_t kMostLabels = 4;
    const auto length_in = [&](std::uint32_t first, std::uint32_t last) {
      Condition length = byte_is_present(PacketField::udp_payload, packet::kDnsHeaderSize + label);
      length.ranges = {{first, last}};
      return bytes(std::move(length), lengths);
    };
    const std::string with_this = fmt::format("{0}{1}[{0}{2}] + ", lengths, v4_ ? "udp" : "ip6",
                                              (v4_ ? 8 : 48) + packet::kDnsHeaderSize + label);
    std::vector<Formula> choices;
    if (test.kind != Condition::Kind::name_suffix) {
      choices.push_back(Formula::all({length_in(0, 0), after_name(test, label, lengths)}));
    } else if (label < kMostLabels) {
      // The suffix starts with the last `partial` characters of this label.
      const auto partial = static_cast<std::uint32_t>(split(test.suffix, '.').front().size());
      std::vector<Formula> parts{length_in(std::max(partial, 1U), packet::kLongestDnsLabel)};
      const std::string start =
          partial == 0 ? with_this : fmt::format("{}-{} + ", with_this, partial);
      // From the last, so that one test of the packet's length serves them all.
      for (auto words = rules::suffix_bytes(test); !words.empty(); words.pop_back()) {
        words.back().offset += packet::kDnsHeaderSize + label + 1;
        parts.push_back(bytes(std::move(words.back()), start, parts.size() > 1));
      }
      choices.push_back(Formula::all(parts));
    }
    if (label < kMostLabels) {
      choices.push_back(Formula::all(
          {length_in(1, packet::kLongestDnsLabel), from_label(test, label + 1, with_this)}));
    }
    return Formula::any(std::move(choices));
  }

  // The test of a number of the question, for a name of so many labels.
  [[nodiscard]] Formula after_name(Condition test, std::uint32_t labels,
                                   const std::string& lengths) const {
    const rules::Place& place = rules::row_of(test.field).place;
    if (place.is_computed()) {
      if (test.field == PacketField::dns_qry_name_len && labels > 0) {
        return pcap_relation(fmt::format("({}{})", lengths, labels - 1), test, true);
      }
      return accepts(test, labels) ? Formula::all({}) : Formula::any({});
    }
    test.kind = Condition::Kind::bytes;
    test.field = PacketField::udp_payload;
    test.offset = packet::kDnsHeaderSize + labels + 1 + place.offset;
    test.size = place.width;
    return bytes(std::move(test), lengths);
  }

  // `start` is added to the offset; it is empty, or ends with a +.
  [[nodiscard]] Formula bytes(Condition test, std::string start = "",
                              bool surely_there = false) const {
    if (test.field == PacketField::udp_payload) {
      test.field = PacketField::udp;
      test.offset += 8;
    }
    const auto protocol = protocol_with(test.field);
    const bool after_options = test.field == PacketField::tcp_payload;
    const std::uint32_t end = test.offset + test.size;
    const bool deep = end > fixed_size(test.field, v4_ ? 4 : 6);
    // libpcap's tcp[] and udp[] know only IPv4.
    const std::string_view header = v4_ ? split(rules::field_of(test.field).name, '.')[0] : "ip6";
    const std::string options = v4_ ? "(tcp[12] >> 4) * 4 + " : "(ip6[52] >> 4) * 4 + ";
    if (after_options) start = options;
    const std::uint32_t skipped = !v4_ && protocol ? 40 : 0;

    std::vector<Formula> parts;
    if (!v4_ && protocol) parts.emplace_back(fmt::format("ip6[6] = {}", *protocol));
    // libpcap forgets that tcp[] needs TCP when it comes second in a sum.
    if (after_options) parts.emplace_back(v4_ ? "tcp[12] >= 0x50" : "ip6[52] >= 0x50");
    if (deep && !surely_there) parts.push_back(reaches(test.field, start, end));
    const std::string width = test.size == 1 ? "" : fmt::format(":{}", test.size);
    parts.push_back(pcap_relation(
        fmt::format("{}[{}{}{}]", header, start, skipped + test.offset, width), test, deep));
    return Formula::all(parts);
  }

  // A read past the end would reject the packet, whatever the rest of the filter says.
  [[nodiscard]] Formula reaches(PacketField raw, const std::string& start,
                                std::uint32_t end) const {
    if (!v4_)
      return fmt::format("ip6[4:2] >= {}{}", start, raw == PacketField::ip ? end - 40 : end);
    if (raw == PacketField::ip) return fmt::format("ip[2:2] >= {}", end);
    return fmt::format("ip[2:2] >= (ip[0] & 15) * 4 + {}{}", start, end);
  }

  bool v4_;
};

Formula pcap_formula_of(const Step& step) {
  const Formula not_discovery = !Formula::all({"ip6[6] = 58", "ip6[40] >= 133", "ip6[40] <= 137"});
  if (!step.condition) {
    const std::string& text = step.rule->match.text;
    for (const char* shifting : {"vlan", "mpls", "pppoes", "geneve"}) {
      if (text.find(shifting) == std::string::npos) continue;
      throw Inexpressible(
          fmt::format("join '{}' to other tests, whose offsets it moves", shifting));
    }
    return Formula::all(
        {Formula::any({"ip", "ip6"}), not_discovery, Formula::deep('(' + text + ')')});
  }
  const Formula v4 = PcapTranslator(4).formula(for_version(*step.condition, 4));
  const Formula v6 = PcapTranslator(6).formula(for_version(*step.condition, 6));
  const Formula spared =
      may_match_neighbour_discovery(*step.condition) ? not_discovery : Formula::all({});
  if (v4 == v6 && !v4.is_true() && !v4.is_false()) {
    return Formula::all(
        {v4.is_positive() ? Formula::all({}) : Formula::any({"ip", "ip6"}), v4, spared});
  }
  return Formula::any({Formula::all({"ip", v4}), Formula::all({"ip6", v6, spared})});
}

// Appends to `blocked` what the steps block, other than what earlier ones let through.
void add_blocked(const std::vector<Step>& steps, std::vector<Formula>& unless,
                 std::vector<Formula>& blocked) {
  std::size_t size = 0;
  for (const Step& step : steps) {
    translating(*step.rule, "tcpdump", [&] {
      if (step.action() == rules::Action::block) {
        blocked.push_back(Formula::all({pcap_formula_of(step), Formula::all(unless)}));
        PcapFormula::check_size(size += blocked.back().size());
      } else if (step.action() == rules::Action::skip && !step.limited()) {
        unless.push_back(!pcap_formula_of(step));
      }
    });
  }
}

}  // namespace

std::string as_pcap_filter(const Pipeline& pipeline) {
  std::vector<Formula> not_allowed;
  std::vector<Formula> blocked;
  add_blocked(pipeline.allowed, not_allowed, blocked);
  for (const Stage& stage : pipeline.stages) {
    std::vector<Formula> not_skipped;
    add_blocked(stage.steps, not_skipped, blocked);
  }
  try {
    const Formula whole = Formula::all({Formula::any(blocked), Formula::all(not_allowed)});
    // An empty filter matches everything, and libpcap refuses one that it can see matches nothing.
    return (whole.is_false() ? "len = 0" : whole.text()) + '\n';
  } catch (const Inexpressible& gap) {
    throw Error({}, fmt::format("tcpdump cannot {}", gap.what()), "emit fewer rules at a time");
  }
}

}  // namespace edgeutils::xdpgen::emit
