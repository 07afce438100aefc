#include "common/rules/lower.h"

#include "common/base/text.h"
#include "common/expr/evaluate.h"
#include "common/expr/operators.h"
#include "common/expr/print.h"
#include "common/rules/field_table.h"
#include "common/rules/lower_dns.h"

namespace edgeutils::rules {
namespace {

using expr::IntegerRange;
using expr::Node;
using expr::Op;
using Ranges = std::vector<IntegerRange>;

constexpr std::int64_t kBeyond32Bits = std::int64_t{1} << 32;

// The values from -1 to 2^32 that satisfy a comparison; no packet field lies outside them.
Ranges accepted_values(const Node& comparison) {
  if (comparison.op == Op::in) return comparison.set->integers;
  const std::int64_t value =
      std::clamp<std::int64_t>(comparison.children[1].number, -1, kBeyond32Bits);
  switch (comparison.op) {
    case Op::equal: return {{value, value}};
    case Op::not_equal: return {{-2, value - 1}, {value + 1, kBeyond32Bits + 1}};
    case Op::less: return {{-2, value - 1}};
    case Op::less_equal: return {{-1, value}};
    case Op::greater: return {{value + 1, kBeyond32Bits + 1}};
    default: return {{value, kBeyond32Bits}};
  }
}

// Some bytes of a raw field, read as a number and masked.
struct Window {
  PacketField field;
  std::int64_t offset;
  std::int64_t size;  // 1 to 5.
  std::int64_t mask;
};

// Machines load 1, 2 or 4 bytes, so a window of 3 or 5 is tested as its first byte and the rest.
Condition window_test(const Window& window, const Ranges& ranges) {
  const std::int64_t all_bits = (std::int64_t{1} << (8 * window.size)) - 1;
  if (window.size != 3 && window.size != 5) {
    const bool masked = (window.mask & all_bits) != all_bits;
    return with_ranges(
        {.kind = Condition::Kind::bytes,
         .field = window.field,
         .offset = static_cast<std::uint32_t>(window.offset),
         .size = static_cast<std::uint32_t>(window.size),
         .mask = masked ? static_cast<std::uint32_t>(window.mask & all_bits) : Condition::kNoMask},
        ranges);
  }
  const std::int64_t shift = 8 * (window.size - 1);
  const std::int64_t low_bits = all_bits >> 8;
  const auto both = [&](IntegerRange high, IntegerRange low) {
    return all_of(
        {window_test({window.field, window.offset, 1, window.mask >> shift}, {high}),
         window_test({window.field, window.offset + 1, window.size - 1, window.mask}, {low})});
  };
  std::vector<Condition> choices;
  for (const IntegerRange& range : ranges) {
    const std::int64_t first = std::max<std::int64_t>(range.first, 0);
    const std::int64_t last = std::min(range.last, all_bits);
    if (first > last) continue;
    const IntegerRange high{first >> shift, last >> shift};
    if (high.first == high.last) {
      choices.push_back(both(high, {first & low_bits, last & low_bits}));
      continue;
    }
    choices.push_back(both({high.first, high.first}, {first & low_bits, low_bits}));
    choices.push_back(both({high.first + 1, high.last - 1}, {0, low_bits}));
    choices.push_back(both({high.last, high.last}, {0, last & low_bits}));
  }
  return any_of(std::move(choices));
}

// tcp.options and dns are bytes of TCP and of UDP's payload, which only some packets have.
// `comparison` tests one run of bytes, and is false for a packet without the last of them.
Condition in_plain_headers(const Condition& comparison) {
  Condition required = constant(true);
  std::int64_t end = 0;
  Condition moved = with_tests(comparison, [&](Condition test) {
    if (test.field == PacketField::dns) {
      test.field = PacketField::udp_payload;
      required = is_dns();
    } else if (test.field == PacketField::tcp_options) {
      test.offset += row_of(test.field).place.offset;
      test.field = PacketField::tcp;
      end = std::max<std::int64_t>(end, test.offset + test.size);
      required = number_in(PacketField::tcp_hdr_len, {{end, kBeyond32Bits}});
    }
    return test;
  });
  return all_of({std::move(required), std::move(moved)});
}

Condition number_test(PacketField field, std::int64_t mask, Ranges ranges) {
  if (const auto bits = bits_holding(field)) {
    mask = row_of(field).place.mask;
    const std::int64_t value = expr::ValueSet{ranges}.contains(1) ? mask : 0;
    ranges = {{value, value}};
    field = *bits;
  }
  const Condition test = with_ranges(
      {.kind = Condition::Kind::number, .field = field, .mask = static_cast<std::uint32_t>(mask)},
      ranges);
  const bool of_dns_header = !test.is_false() && row_of(field).header == Header::dns;
  return of_dns_header ? as_header_bytes(test, 4) : test;
}

// Nothing unless `text` is dns.qry.name, alone or inside lower() or upper().
std::optional<LetterCase> as_dns_name(const Node& text) {
  const bool changed = text.op == Op::call && (text.text == "lower" || text.text == "upper");
  if ((changed ? text.children[0] : text).field != &field_of(PacketField::dns_qry_name)) {
    return std::nullopt;
  }
  if (!changed) return LetterCase::kept;
  return text.text == "lower" ? LetterCase::lower : LetterCase::upper;
}

Condition presence_test(PacketField field) {
  const auto has = [](PacketField part) { return number_test(part, -1, {{0, kBeyond32Bits}}); };
  switch (field) {
    case PacketField::ip: return constant(true);
    case PacketField::tcp: return has(PacketField::tcp_dstport);
    case PacketField::udp: return has(PacketField::udp_dstport);
    case PacketField::icmp: return has(PacketField::icmp_type);
    case PacketField::icmpv6: return has(PacketField::icmpv6_type);
    default: return byte_is_present(field, 0);
  }
}

std::vector<expr::AddressRange> accepted_addresses(Op op, const IpAddress& value) {
  const Prefix family = Prefix::of(value, 0);
  std::optional<IpAddress> first = value;
  std::optional<IpAddress> last = value;
  if (op == Op::less || op == Op::less_equal) first = family.address;
  if (op == Op::greater || op == Op::greater_equal) last = family.last();
  if (op == Op::less) last = previous_address(value);
  if (op == Op::greater) first = next_address(value);
  if (!first || !last) return {};
  return {{*first, *last}};
}

class Lowering {
 public:
  Lowering(const Match& match, const Location& where) : match_(match), where_(where) {}

  [[nodiscard]] Condition condition(const Node& node) const {
    switch (node.op) {
      case Op::literal: return constant(node.number != 0);
      case Op::negation: return negation(condition(node.children[0]));
      case Op::all_of: return all_of(conditions(node.children));
      case Op::any_of: return any_of(conditions(node.children));
      case Op::odd_of: return odd_of(conditions(node.children));
      default: return in_plain_headers(comparison(node));
    }
  }

 private:
  [[nodiscard]] Condition comparison(const Node& node) const {
    if (node.op == Op::field) return number_test(field(node), -1, {{1, 1}});
    if (node.op == Op::present) return presence_test(field(node.children[0]));
    if (const Node* foreign = first_unreadable_in_packets(node)) refuse_field(*foreign);
    if (node.children.empty()) refuse(node);
    const Node& subject = node.children[0];
    if (const auto letters = as_dns_name(subject)) return name_test(node, *letters);
    const bool with_constant = expr::is_ordering(node.op) && node.children[1].op == Op::literal;
    if (!with_constant && node.op != Op::in) refuse(node);
    if (subject.type.is(expr::Scalar::address)) return address_test(node);
    if (subject.type.is(expr::Scalar::string)) return slice_test(node);
    return integer_test(subject, -1, accepted_values(node));
  }

  [[nodiscard]] std::vector<Condition> conditions(const std::vector<Node>& nodes) const {
    std::vector<Condition> parts;
    parts.reserve(nodes.size());
    for (const Node& node : nodes) parts.push_back(condition(node));
    return parts;
  }

  [[nodiscard]] Condition integer_test(const Node& subject, std::int64_t mask,
                                       Ranges ranges) const {
    if (subject.op == Op::mask) {
      return integer_test(subject.children[0], mask & subject.number, std::move(ranges));
    }
    if (subject.op == Op::slice) {
      return window_test({field(subject.children[0]), subject.number, subject.length, mask},
                         ranges);
    }
    if (subject.op != Op::call || subject.text != "bit_slice") {
      return number_test(field(subject), mask, std::move(ranges));
    }
    const std::int64_t start = subject.children[1].number;
    const std::int64_t end = subject.children[2].number;
    const std::int64_t end_byte = (end + 7) / 8;
    const std::int64_t unit = std::int64_t{1} << (8 * end_byte - end);
    for (IntegerRange& range : ranges) {
      range = {std::clamp<std::int64_t>(range.first, -1, kBeyond32Bits) * unit,
               std::clamp<std::int64_t>(range.last, -1, kBeyond32Bits) * unit};
    }
    mask &= (std::int64_t{1} << (end - start)) - 1;
    return window_test({field(subject.children[0]), start / 8, end_byte - start / 8, mask * unit},
                       ranges);
  }

  // The texts that ==, != or `in` compares with.
  [[nodiscard]] std::vector<std::string> compared_texts(const Node& node) const {
    if (node.op == Op::in) return node.set->strings;
    if (node.op != Op::equal && node.op != Op::not_equal) refuse(node);
    return {node.children[1].text};
  }

  [[nodiscard]] Condition slice_test(const Node& node) const {
    const Node& slice = node.children[0];
    if (slice.field == &field_of(PacketField::tcp_options)) return options_test(node);
    if (slice.op != Op::slice) refuse(node);
    const PacketField raw = field(slice.children[0]);
    std::vector<Condition> choices;
    for (const std::string& bytes : compared_texts(node)) {
      if (std::ssize(bytes) == slice.length) {
        choices.push_back(all_of(bytes_equal(raw, slice.number, bytes)));
      }
    }
    Condition equal = any_of(std::move(choices));
    if (node.op != Op::not_equal) return equal;
    return all_of({byte_is_present(raw, slice.number + slice.length - 1), negation(equal)});
  }

  // Unlike a payload, the options have a length that the header states, and so compare whole.
  [[nodiscard]] Condition options_test(const Node& node) const {
    const std::int64_t start = row_of(PacketField::tcp_options).place.offset;
    std::vector<Condition> choices;
    for (const std::string& bytes : compared_texts(node)) {
      if (bytes.empty()) continue;
      const std::int64_t end = start + std::ssize(bytes);
      choices.push_back(all_of({number_in(PacketField::tcp_hdr_len, {{end, end}}),
                                all_of(bytes_equal(PacketField::tcp, start, bytes))}));
    }
    Condition equal = any_of(std::move(choices));
    if (node.op != Op::not_equal) return equal;
    return all_of({byte_is_present(PacketField::tcp_options, 0), negation(equal)});
  }

  [[nodiscard]] Condition name_test(const Node& node, LetterCase letters) const {
    if (node.op != Op::in && node.children.back().op != Op::literal) refuse_name_test(node);
    if (node.op == Op::call && node.text == "ends_with") {
      return suffix_test(node, node.children[1].text, letters);
    }
    if (node.wildcard) {
      const std::vector<std::string>& pieces = node.wildcard->pieces();
      if (node.op == Op::wildcard) letters = LetterCase::ignored;
      if (pieces.size() == 1) return dns_name_is(checked_name(node, pieces[0]), letters);
      if (pieces.size() > 2 || !pieces[0].empty()) refuse_name_test(node);
      return suffix_test(node, pieces[1], letters);
    }
    if (node.op != Op::in && node.op != Op::equal && node.op != Op::not_equal) {
      refuse_name_test(node);
    }
    std::vector<Condition> choices;
    for (const std::string& name : compared_texts(node)) {
      choices.push_back(dns_name_is(checked_name(node, name), letters));
    }
    Condition equal = any_of(std::move(choices));
    return node.op == Op::not_equal ? all_of({has_dns_name(), negation(equal)}) : equal;
  }

  [[nodiscard]] Condition suffix_test(const Node& node, const std::string& suffix,
                                      LetterCase letters) const {
    if (suffix.size() > kLongestNameSuffix) {
      throw Error(where_,
                  "a packet filter compares at most " + std::to_string(kLongestNameSuffix) +
                      " characters at the end of a DNS name",
                  "name the zone above this one", excerpt(node));
    }
    return dns_name_ends_with(checked_name(node, suffix), letters);
  }

  [[nodiscard]] std::string_view checked_name(const Node& node, std::string_view name) const {
    if (name.ends_with('.')) {
      throw Error(where_, "dns.qry.name never ends with a dot",
                  R"(leave the last dot out; the root is "<Root>")", excerpt(node));
    }
    if (name.find('\0') != std::string_view::npos) {
      throw Error(where_, "a packet filter cannot compare a DNS name with a zero byte",
                  "name the zone above that label", excerpt(node));
    }
    return name;
  }

  [[nodiscard]] Condition address_test(const Node& node) const {
    Condition test{.kind = Condition::Kind::address,
                   .field = field(node.children[0]),
                   .set = node.set,
                   .list = node.text};
    if (!test.set) {
      test.set = expr::share({.addresses = accepted_addresses(node.op, node.children[1].address)});
    }
    if (test.set->addresses.empty()) return constant(false);
    return node.op == Op::not_equal ? negation(std::move(test)) : test;
  }

  [[nodiscard]] PacketField field(const Node& node) const {
    if (node.op != Op::field) refuse(node);
    const auto known = node.field == nullptr ? std::nullopt : packet_field(*node.field);
    if (!known) refuse_field(node);
    return *known;
  }

  [[noreturn]] void refuse(
      const Node& node,
      const char* hint = "compare a field, a slice or a bit_slice with a constant or a set") const {
    throw Error(where_, "a packet filter cannot evaluate " + quote(expr::print(node)), hint,
                excerpt(node));
  }

  [[noreturn]] void refuse_name_test(const Node& node) const {
    refuse(node, R"(compare whole names, or name a zone: dns.qry.name wildcard "*.example.com")");
  }

  [[noreturn]] void refuse_field(const Node& node) const {
    throw Error(where_, quote(node.text) + " cannot be read from a packet",
                "edgeutils-rules(7) lists the fields of packets; 'xdpgen emit nginx' takes those "
                "of requests",
                excerpt(node));
  }

  [[nodiscard]] Excerpt excerpt(const Node& node) const {
    return excerpt_at(match_.text, node.span.offset, node.span.length);
  }

  const Match& match_;
  const Location& where_;
};

}  // namespace

Condition lower(const Match& match, const Location& where) {
  return Lowering(match, where).condition(*match.expression);
}

std::vector<KeyPart> lower_characteristics(const Rule& rule) {
  std::vector<KeyPart> parts;
  for (const Node& node : rule.ratelimit->characteristics) {
    const bool prefix = node.op == Op::call && (node.text == "cidr" || node.text == "cidr6");
    const expr::Field* field = (prefix ? node.children[0] : node).field;
    const auto known = field == nullptr ? std::nullopt : packet_field(*field);
    if (!known || field->type.is(expr::Scalar::string) || row_of(*known).header == Header::dns) {
      throw Error(rule.where, "packets cannot be counted per " + quote(expr::print(node)),
                  "use an address, a number such as a port, or cidr(ip.src, 24, 48)");
    }
    KeyPart& part = parts.emplace_back(KeyPart{*known});
    if (prefix) part.v6_bits = static_cast<int>(node.children.back().number);
    if (node.children.size() == 3) part.v4_bits = static_cast<int>(node.children[1].number);
  }
  return parts;
}

void require_packet_action(const Rule& rule) {
  const auto refuse = [&](const std::string& what, const std::string& hint) {
    throw Error(rule.where, "rule " + quote(rule.id) + ": a packet filter has no " + what, hint);
  };
  if (rule.action != Action::block && rule.action != Action::skip && rule.action != Action::log &&
      rule.action_name != "challenge") {
    refuse("action " + quote(rule.action_name), "use block, challenge, skip or log");
  }
  const document::Value* parameters = rule.source.find("action_parameters");
  if (rule.action == Action::skip && parameters != nullptr && parameters->size() > 0 &&
      parameters->find("ruleset") == nullptr) {
    refuse("phases, products or other rulesets to skip", R"(use {"ruleset": "current"})");
  }
  if (!rule.ratelimit) return;
  if (rule.ratelimit->counting) refuse("counting_expression", "remove it");
  if (rule.ratelimit->requests_per_period == 0) refuse("score", "use requests_per_period");
}

}  // namespace edgeutils::rules
