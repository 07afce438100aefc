#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/xdpgen/emit/backends.h"
#include "tools/xdpgen/emit/family.h"
#include "tools/xdpgen/emit/terms.h"

namespace edgeutils::xdpgen::emit {
namespace {

using rules::Condition;
using rules::PacketField;
using Lines = std::vector<std::string>;

std::string nft_set(const Lines& members) {
  return members.size() == 1 ? members.front() : "{ " + join(members, ", ") + " }";
}

// Empty if nft has no name for the field, or counts it otherwise.
std::string nft_selector(PacketField field, int version) {
  const std::string ip = version == 4 ? "ip" : "ip6";
  switch (field) {
    case PacketField::ip_src: return ip + " saddr";
    case PacketField::ip_dst: return ip + " daddr";
    case PacketField::ip_proto: return "meta l4proto";
    case PacketField::ip_len: return version == 4 ? "ip length" : "";
    case PacketField::ip_ttl: return version == 4 ? "ip ttl" : "ip6 hoplimit";
    case PacketField::tcp_srcport: return "tcp sport";
    case PacketField::tcp_dstport: return "tcp dport";
    case PacketField::tcp_window_size_value: return "tcp window";
    case PacketField::udp_srcport: return "udp sport";
    case PacketField::udp_dstport: return "udp dport";
    case PacketField::udp_length: return "udp length";
    default: return "";
  }
}

// One comparison per range: nft 1.0 mistranslates a set after a mask.
Lines nft_bytes(const Condition& test) {
  std::string_view base = test.field == PacketField::ip ? "nh" : "th";
  if (test.field == PacketField::tcp_payload) base = "ih";
  const std::uint32_t offset = test.offset + (test.field == PacketField::udp_payload ? 8 : 0);
  std::string value = fmt::format("@{},{},{}", base, 8 * offset, 8 * test.size);
  if (test.mask != Condition::kNoMask) value += fmt::format(" & {:#x}", rules::largest_value(test));
  Lines choices;
  for (const auto& [first, last] : test.ranges) {
    choices.push_back(first == last
                          ? fmt::format("{} == {:#x}", value, first)
                          : fmt::format("{0} >= {1:#x} {0} <= {2:#x}", value, first, last));
  }
  return choices;
}

Lines nft_ipv6_fragments(const Condition& test) {
  Lines choices;
  if (accepts(test, 0)) choices.emplace_back("exthdr frag missing");
  if (test.field == PacketField::ip_frag_offset) {
    for (const std::string& range : range_texts(test, "-"))
      choices.push_back("frag frag-off " + range);
    return choices;
  }
  if (accepts(test, 0)) choices.emplace_back("frag frag-off 0 frag more-fragments 0");
  if (accepts(test, 1))
    choices.insert(choices.end(), {"frag frag-off != 0", "frag more-fragments 1"});
  return choices;
}

Lines nft_matches(const Condition& test, int version) {
  const std::string selector = nft_selector(test.field, version);
  if (test.kind == Condition::Kind::bytes) return nft_bytes(test);
  Lines members;
  if (test.kind == Condition::Kind::address) {
    for (const expr::AddressRange& range : test.set->addresses) {
      members.push_back(replace_all(to_string(range), "..", "-"));
    }
    return {selector + ' ' + nft_set(members)};
  }
  const bool masked = test.mask != Condition::kNoMask;
  if (!selector.empty() && !masked) return {selector + ' ' + nft_set(range_texts(test, "-"))};
  if (test.field == PacketField::ip_proto) {
    for (std::uint32_t protocol = 0; protocol < 256; ++protocol) {
      if (accepts(test, protocol)) members.push_back(std::to_string(protocol));
    }
    return members.empty() ? Lines() : Lines{selector + ' ' + nft_set(members)};
  }
  if (version == 6 &&
      (test.field == PacketField::ip_fragmented || test.field == PacketField::ip_frag_offset)) {
    if (masked) throw Inexpressible("mask the offset of an IPv6 fragment");
    return nft_ipv6_fragments(test);
  }
  return nft_bytes(as_header_bytes(test, version));
}

std::string nft_meter_key(const std::vector<rules::KeyPart>& key, int version) {
  Lines parts;
  for (const rules::KeyPart& part : key) {
    parts.push_back(nft_selector(part.field, version));
    if (parts.back().empty()) {
      throw Inexpressible(fmt::format("count per {}", rules::field_of(part.field).name));
    }
    const IpAddress ones = Prefix::of({.is_v6 = version == 6}, 0).last();
    const int bits = version == 4 ? part.v4_bits : part.v6_bits;
    if (bits < ones.bits()) parts.back() += " & " + to_string(Prefix::of(ones, bits).address);
  }
  return join(parts, " . ");
}

class NftScript {
 public:
  explicit NftScript(const Scope& scope) : scope_(scope) {}

  std::string write(const Pipeline& pipeline) {
    // Priority -450 is before the kernel joins fragments, and before connection tracking.
    Lines entry{"type filter hook prerouting priority -450; policy accept;",
                scope_.interface.empty()
                    ? "iif lo accept"
                    : fmt::format("iifname != \"{}\" accept", scope_.interface),
                "icmpv6 type 133-137 accept"};
    for (const Step& step : pipeline.allowed) add_step(step, entry);
    for (const Stage& stage : pipeline.stages) {
      Lines lines;
      for (const Step& step : stage.steps) add_step(step, lines);
      entry.push_back(fmt::format("jump {} comment \"{}\"", add_chain("ruleset", lines),
                                  comment_text(stage.name)));
    }
    add_chain("entry", entry);
    return "# Written by xdpgen. `nft -f FILE` replaces the table in one step.\n"
           "table inet edgeutils\ndelete table inet edgeutils\ntable inet edgeutils {\n" +
           chains_ + "}\n";
  }

 private:
  void add_step(const Step& step, Lines& lines) {
    translating(*step.rule, "nft", [&] {
      require_plain_limit(*step.rule);
      const std::string comment = fmt::format(" comment \"{}\"", comment_text(step.rule->id));
      const bool final = !step.limited() && step.action() != rules::Action::log;
      std::string verdict =
          step.action() == rules::Action::skip ? "counter return" : "counter drop";
      // A packet that goes on must not be counted again by the rule's next line.
      if (!final) verdict = "goto " + add_chain("action", action_lines(step));
      Lines matches = match_lines(condition_of(step));
      for (std::string& line : matches) line += ' ' + verdict + comment;
      if (!final) matches = {"jump " + add_chain("match", matches) + comment};
      lines.insert(lines.end(), matches.begin(), matches.end());
    });
  }

  [[nodiscard]] Lines match_lines(const Condition& condition) const {
    Lines lines;
    for (const int version : scope_.versions) {
      for (const Term& term : terms_of(condition, version)) {
        std::vector<Lines> choices{{fmt::format("meta nfproto ipv{}", version)}};
        for (const Condition& test : without_later_fragments(term)) {
          choices.push_back(nft_matches(test, version));
        }
        for (std::string& line : combinations(choices)) lines.push_back(std::move(line));
      }
    }
    return lines;
  }

  Lines action_lines(const Step& step) {
    const std::string verdict = step.action() == rules::Action::log ? "counter" : "counter drop";
    if (!step.limited()) return {verdict};
    const rules::RateLimit& limit = *step.rule->ratelimit;
    const std::int64_t seconds = limit.period / std::chrono::seconds(1);
    const RoundRate rate = round_rate(limit.requests_per_period, seconds);
    const std::string over = fmt::format("limit rate over {}/{} burst {} packets", rate.count,
                                         rate.unit, limit.requests_per_period);
    if (step.key.empty()) return {over + ' ' + verdict};
    Lines lines;
    for (const int version : scope_.versions) {
      lines.push_back(fmt::format("meter rate_{} size 65535 {{ {} timeout {}s {} }} {}", ++names_,
                                  nft_meter_key(step.key, version), 2 * seconds, over, verdict));
      lines.back().insert(0, fmt::format("meta nfproto ipv{} ", version));
    }
    return lines;
  }

  std::string add_chain(std::string_view kind, const Lines& lines) {
    std::string name = fmt::format("{}_{}", kind, ++names_);
    chains_ += "  chain " + name + " {\n";
    for (const std::string& line : lines) chains_ += "    " + line + '\n';
    chains_ += "  }\n";
    return name;
  }

  const Scope& scope_;
  std::string chains_;
  int names_ = 0;
};

}  // namespace

std::string as_nft_script(const Pipeline& pipeline, const Scope& scope) {
  return NftScript(scope).write(pipeline);
}

}  // namespace edgeutils::xdpgen::emit
