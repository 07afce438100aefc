#include "tools/xdpgen/emit/terms.h"

#include <fmt/core.h>

#include <span>
#include <tuple>

#include "tools/xdpgen/emit/family.h"
#include "tools/xdpgen/emit/pipeline.h"

namespace edgeutils::xdpgen::emit {
namespace {

using rules::Condition;
using rules::PacketField;
using Terms = std::vector<Term>;

void check_term_count(std::size_t count) {
  if (count <= kMaxTermsPerRule) return;
  throw Inexpressible(fmt::format("say this in {} lines or fewer", kMaxTermsPerRule));
}

// Adds the test to the term, and gives false if no packet can then satisfy the term.
bool add_test(Term& term, const Condition& test) {
  const auto place = [](const Condition& c) { return std::tie(c.field, c.offset, c.size, c.mask); };
  const auto at = std::find_if(term.begin(), term.end(),
                               [&](const Condition& held) { return place(held) >= place(test); });
  if (at == term.end() || place(*at) != place(test)) {
    term.insert(at, test);
    return true;
  }
  at->ranges = overlap(at->ranges, test.ranges);
  if (test.set)
    at->set = expr::share({.addresses = overlap(at->set->addresses, test.set->addresses)});
  return test.set ? !at->set->addresses.empty() : !at->ranges.empty();
}

Terms both(const Terms& left, const Terms& right) {
  Terms product;
  for (const Term& a : left) {
    for (const Term& b : right) {
      Term term = a;
      const auto fits = [&](const Condition& test) { return add_test(term, test); };
      if (std::all_of(b.begin(), b.end(), fits)) product.push_back(std::move(term));
      check_term_count(product.size());
    }
  }
  return product;
}

Terms either(Terms left, const Terms& right) {
  check_term_count(left.size() + right.size());
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

Terms terms_if_true(const Condition& test) {
  if (test.is_false()) return {};
  const auto protocol = protocol_with(test.field);
  if (!protocol) return {{test}};
  return {{number_in(PacketField::ip_proto, {{*protocol, *protocol}}), test}};
}

Condition other_addresses(Condition test) {
  const Prefix family = Prefix::of(test.set->addresses.front().first, 0);
  expr::ValueSet gaps;
  std::optional<IpAddress> next = family.address;
  for (const expr::AddressRange& range : test.set->addresses) {
    if (*next < range.first) gaps.addresses.push_back({*next, *previous_address(range.first)});
    next = next_address(range.last);
  }
  if (next) gaps.addresses.push_back({*next, family.last()});
  test.set = expr::share(std::move(gaps));
  return test;
}

// A test fails on another value, and also on a packet without the field.
Terms terms_if_false(const Condition& test, int version) {
  if (test.kind == Condition::Kind::address) return terms_if_true(other_addresses(test));
  if (test.kind == Condition::Kind::bytes &&
      test.offset + test.size > fixed_size(test.field, version)) {
    throw Inexpressible(fmt::format("negate a test of bytes of {} that a packet may lack",
                                    rules::field_of(test.field).name));
  }
  Terms terms =
      terms_if_true(for_version(rules::with_ranges(test, rules::rejected_values(test)), version));
  if (const auto protocol = protocol_with(test.field)) {
    terms.push_back({number_in(PacketField::ip_proto, {{0, *protocol - 1}, {*protocol + 1, 255}})});
    terms.push_back({number_in(PacketField::ip_proto, {{*protocol, *protocol}}),
                     number_in(PacketField::ip_frag_offset, {{1, 8191}})});
  }
  return terms;
}

Terms expanded(const Condition& condition, bool truth, int version);

// By halves, so that a long chain of tests of one field does not copy its values again and again.
Terms all_expanded(std::span<const Condition> parts, bool truth, int version) {
  if (parts.size() <= 1) return parts.empty() ? Terms(1) : expanded(parts.front(), truth, version);
  const Terms left = all_expanded(parts.first(parts.size() / 2), truth, version);
  return both(left, all_expanded(parts.subspan(parts.size() / 2), truth, version));
}

Terms expanded(const Condition& condition, bool truth, int version) {
  switch (condition.kind) {
    case Condition::Kind::negation: return expanded(condition.children[0], !truth, version);
    case Condition::Kind::all_of:
    case Condition::Kind::any_of: {
      const bool needs_all = (condition.kind == Condition::Kind::all_of) == truth;
      if (needs_all) return all_expanded(condition.children, truth, version);
      Terms terms;
      for (const Condition& child : condition.children) {
        terms = either(std::move(terms), expanded(child, truth, version));
      }
      return terms;
    }
    case Condition::Kind::odd_of: {
      Terms even(1);
      Terms odd;
      for (const Condition& child : condition.children) {
        const Terms yes = expanded(child, true, version);
        const Terms no = expanded(child, false, version);
        Terms next_odd = either(both(even, yes), both(odd, no));
        even = either(both(even, no), both(odd, yes));
        odd = std::move(next_odd);
      }
      return truth ? odd : even;
    }
    default: break;
  }
  const rules::FieldRow& row = rules::row_of(condition.field);
  if (row.header == rules::Header::dns_question) {
    throw Inexpressible(fmt::format("find the end of a DNS name, to test {}", row.name));
  }
  return truth ? terms_if_true(condition) : terms_if_false(condition, version);
}

bool reads_transport(const Term& term) {
  return std::any_of(term.begin(), term.end(),
                     [](const Condition& test) { return protocol_with(test.field).has_value(); });
}

// Only a first fragment has ports.
bool wants_ports_of_later_fragment(const Term& term) {
  const auto later = [](const Condition& test) {
    return test.field == PacketField::ip_frag_offset && !accepts(test, 0);
  };
  return std::any_of(term.begin(), term.end(), later) && reads_transport(term);
}

}  // namespace

std::vector<Term> terms_of(const Condition& condition, int version) {
  Terms terms = expanded(for_version(condition, version), true, version);
  std::erase_if(terms, wants_ports_of_later_fragment);
  return terms;
}

Term without_later_fragments(Term term) {
  if (reads_transport(term)) add_test(term, number_in(PacketField::ip_frag_offset, {{0, 0}}));
  return term;
}

std::vector<std::string> combinations(const std::vector<std::vector<std::string>>& choices) {
  std::vector<std::string> lines{""};
  for (const std::vector<std::string>& options : choices) {
    check_term_count(lines.size() * options.size());
    std::vector<std::string> longer;
    for (const std::string& line : lines) {
      for (const std::string& option : options) {
        longer.push_back(line + (line.empty() || option.empty() ? "" : " ") + option);
      }
    }
    lines = std::move(longer);
  }
  return lines;
}

std::vector<std::string> range_texts(const Condition& test, std::string_view separator) {
  std::vector<std::string> texts;
  texts.reserve(test.ranges.size());
  for (const auto& [first, last] : test.ranges) {
    texts.push_back(first == last ? std::to_string(first)
                                  : fmt::format("{}{}{}", first, separator, last));
  }
  return texts;
}

bool accepts_all(const Condition& test) { return rules::rejected_values(test).empty(); }

RoundRate round_rate(std::uint64_t count, std::int64_t period_seconds) {
  const auto period = static_cast<std::uint64_t>(period_seconds);
  if (count % period == 0) return {count / period, "second"};
  if (count * 60 % period == 0) return {count * 60 / period, "minute"};
  return {(count * 3600 + period - 1) / period, "hour"};
}

}  // namespace edgeutils::xdpgen::emit
