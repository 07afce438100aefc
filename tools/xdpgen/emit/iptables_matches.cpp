#include "tools/xdpgen/emit/iptables_matches.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "tools/xdpgen/emit/family.h"
#include "tools/xdpgen/emit/pipeline.h"

namespace edgeutils::xdpgen::emit {
namespace {

using rules::Condition;
using rules::PacketField;
using Options = std::vector<std::string>;

constexpr const char* kNoFragmentHeader = "-m ipv6header ! --header frag --soft";

Options each_with(const std::string& option, Options values) {
  for (std::string& value : values) value.insert(0, option + ' ');
  return values;
}

// u32 always reads four bytes, so read the four that end with the last one wanted.
Options u32_matches(const Condition& test, int version) {
  const std::string_view name = rules::field_of(test.field).name;
  if (test.field == PacketField::tcp_payload) throw Inexpressible("read tcp.payload");
  if (test.field != PacketField::ip && version == 6) {
    throw Inexpressible(
        fmt::format("find these bytes of {} in IPv6 (--family 4 leaves it out)", name));
  }
  const std::uint32_t end =
      test.offset + test.size + (test.field == PacketField::udp_payload ? 8 : 0);
  const std::uint32_t start = std::max(end, 4U) - 4;
  const std::string_view transport = test.field == PacketField::ip ? "" : "4&0x1fff=0&&0>>22&0x3c@";
  Options choices;
  for (const std::string& range : range_texts(test, ":")) {
    choices.push_back(fmt::format("-m u32 --u32 {}{}>>{}&{:#x}={}", transport, start,
                                  8 * (start + 4 - end), rules::largest_value(test), range));
  }
  return choices;
}

Options iptables_protocols(const Condition& test) {
  Options accepted;
  Options rejected;
  for (std::uint32_t protocol = 0; protocol < 256; ++protocol) {
    (accepts(test, protocol) ? accepted : rejected).push_back(std::to_string(protocol));
  }
  if (rejected.empty()) return {""};
  if (rejected.size() == 1 && rejected[0] != "0") return {"! -p " + rejected[0]};
  // -p 0 means any protocol; real traffic has no protocol 0.
  std::erase(accepted, "0");
  return each_with("-p", accepted);
}

Options iptables_tcp_flags(const Condition& test) {
  const auto names = [](std::uint32_t bits) {
    Options set;
    std::uint32_t bit = 1;
    for (const char* name : {"FIN", "SYN", "RST", "PSH", "ACK", "URG"}) {
      if ((bits & bit) != 0) set.emplace_back(name);
      bit *= 2;
    }
    return set.empty() ? "NONE" : join(set, ",");
  };
  const std::uint32_t mask = test.mask & 0xff;
  Options choices;
  for (std::uint32_t flags = 0; flags < 256; ++flags) {
    if ((flags & ~mask) != 0 || !accepts(test, flags)) continue;
    std::string text = fmt::format("-m tcp --tcp-flags {} {}", names(mask), names(flags));
    for (const auto& [bit, name] : {std::pair(0x40U, "ece"), std::pair(0x80U, "cwr")}) {
      if ((mask & bit) == 0) continue;
      text += fmt::format(" -m ecn {}--ecn-tcp-{}", (flags & bit) == 0 ? "! " : "", name);
    }
    choices.push_back(std::move(text));
  }
  return choices;
}

Options ip6tables_fragments(const Condition& test) {
  if (test.field == PacketField::ip_fragmented) {
    if (accepts_all(test)) return {""};
    return {accepts(test, 1) ? "-m frag" : kNoFragmentHeader};
  }
  throw Inexpressible(
      "test the offset of an IPv6 fragment, which a negated port test also needs "
      "(--family 4 leaves IPv6 out)");
}

Options iptables_options(const Condition& test, int version) {
  if (test.kind == Condition::Kind::bytes) return u32_matches(test, version);
  Options values;
  if (test.kind == Condition::Kind::address) {
    for (const Prefix& prefix : prefixes_of(*test.set)) values.push_back(to_string(prefix));
    return each_with(test.field == PacketField::ip_src ? "-s" : "-d", values);
  }
  const std::string_view name = rules::field_of(test.field).name;
  if (test.field == PacketField::ip_proto) return iptables_protocols(test);
  if (test.field == PacketField::tcp_flags) return iptables_tcp_flags(test);
  if (name.ends_with("port") && test.mask == Condition::kNoMask) {
    return each_with(fmt::format("-m {} --{}port", name.substr(0, 3), name[4]),
                     range_texts(test, ":"));
  }
  if (test.field == PacketField::icmpv6_type) {
    for (std::uint32_t type = 0; type < 256; ++type) {
      if (accepts(test, type)) values.push_back(std::to_string(type));
    }
    return each_with("-m icmp6 --icmpv6-type", values);
  }
  if (test == number_in(PacketField::ip_frag_offset, {{0, 0}})) {
    return version == 4 ? Options{"! -f"} : Options{kNoFragmentHeader, "-m frag --fragfirst"};
  }
  if (version == 6 && name.starts_with("ip.frag")) return ip6tables_fragments(test);
  return u32_matches(as_header_bytes(test, version), version);
}

// iptables takes one -p, so tests of the protocol under different masks become one.
Term with_one_protocol_test(Term term) {
  const auto of_protocol = [](const Condition& test) {
    return test.field == PacketField::ip_proto;
  };
  const auto first = std::find_if(term.begin(), term.end(), of_protocol);
  const auto last = std::find_if_not(first, term.end(), of_protocol);
  if (last - first < 2) return term;
  Condition merged{.kind = Condition::Kind::number, .field = PacketField::ip_proto};
  for (std::uint32_t protocol = 0; protocol < 256; ++protocol) {
    if (std::all_of(first, last, [&](const Condition& test) { return accepts(test, protocol); })) {
      merged.ranges.push_back({protocol, protocol});
    }
  }
  *first = std::move(merged);
  term.erase(first + 1, last);
  return term;
}

}  // namespace

std::vector<std::string> iptables_matches(const Term& term, int version) {
  std::vector<Options> choices;
  for (const Condition& test : with_one_protocol_test(without_later_fragments(term))) {
    choices.push_back(iptables_options(test, version));
  }
  return combinations(choices);
}

}  // namespace edgeutils::xdpgen::emit
