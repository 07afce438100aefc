#include "common/rules/condition.h"

#include "common/base/text.h"
#include "common/rules/field_table.h"

namespace edgeutils::rules {
namespace {

using Kind = Condition::Kind;

Condition joined(Kind kind, std::vector<Condition> parts) {
  Condition join{.kind = kind};
  // Each test of a DNS field brings the same tests of the port with it.
  const auto add = [&](Condition part) {
    constexpr std::size_t kMostCompared = 16;
    const auto earlier =
        std::span(join.children).first(std::min(join.children.size(), kMostCompared));
    if (kind == Kind::all_of && std::ranges::find(earlier, part) != earlier.end()) return;
    join.children.push_back(std::move(part));
  };
  for (Condition& part : parts) {
    if (kind == Kind::all_of ? part.is_false() : part.is_true()) return std::move(part);
    if (part.kind != kind) {
      add(std::move(part));
      continue;
    }
    for (Condition& child : part.children) add(std::move(child));
  }
  return join.children.size() == 1 ? std::move(join.children.front()) : std::move(join);
}

}  // namespace

std::uint32_t largest_value(const Condition& test) {
  const std::int64_t unmasked = test.kind == Kind::bytes ? (std::int64_t{1} << (8 * test.size)) - 1
                                                         : field_of(test.field).max;
  return static_cast<std::uint32_t>(std::min<std::int64_t>(unmasked, test.mask));
}

Condition constant(bool truth) { return {.kind = truth ? Kind::all_of : Kind::any_of}; }

Condition all_of(std::vector<Condition> parts) { return joined(Kind::all_of, std::move(parts)); }

Condition any_of(std::vector<Condition> parts) { return joined(Kind::any_of, std::move(parts)); }

Condition odd_of(std::vector<Condition> parts) {
  const bool flipped = std::erase_if(parts, std::mem_fn(&Condition::is_true)) % 2 == 1;
  std::erase_if(parts, std::mem_fn(&Condition::is_false));
  if (parts.empty()) return constant(flipped);
  Condition result = joined(Kind::odd_of, std::move(parts));
  return flipped ? negation(std::move(result)) : result;
}

Condition negation(Condition part) {
  if (part.is_true() || part.is_false()) return constant(part.is_false());
  if (part.kind == Kind::negation) return std::move(part.children.front());
  Condition result{.kind = Kind::negation};
  result.children.push_back(std::move(part));
  return result;
}

Condition with_ranges(Condition test, const std::vector<expr::IntegerRange>& ranges) {
  const std::int64_t largest = largest_value(test);
  test.ranges.clear();
  for (const auto& [first, last] : ranges) {
    if (last < 0 || first > largest || first > last) continue;
    test.ranges.push_back({static_cast<std::uint32_t>(std::max<std::int64_t>(first, 0)),
                           static_cast<std::uint32_t>(std::min(last, largest))});
  }
  return test.ranges.empty() ? constant(false) : test;
}

std::vector<expr::IntegerRange> rejected_values(const Condition& test) {
  std::vector<expr::IntegerRange> gaps;
  std::int64_t next = 0;
  for (const auto& [first, last] : test.ranges) {
    if (first > next) gaps.push_back({next, first - 1});
    next = std::int64_t{last} + 1;
  }
  if (next <= largest_value(test)) gaps.push_back({next, largest_value(test)});
  return gaps;
}

bool accepts(const Condition& test, std::uint32_t unmasked_value) {
  const std::uint32_t value = unmasked_value & test.mask;
  return std::any_of(test.ranges.begin(), test.ranges.end(), [&](const auto& range) {
    return range.first <= value && value <= range.last;
  });
}

Condition number_in(PacketField field, const std::vector<expr::IntegerRange>& ranges) {
  return with_ranges({.kind = Kind::number, .field = field}, ranges);
}

Condition byte_is_present(PacketField raw, std::int64_t offset) {
  return {.kind = Kind::bytes,
          .field = raw,
          .offset = static_cast<std::uint32_t>(offset),
          .size = 1,
          .ranges = {{0, 0xff}}};
}

std::vector<Condition> bytes_equal(PacketField raw, std::int64_t offset, std::string_view bytes,
                                   bool any_case) {
  constexpr std::uint32_t kCaseBit = 0x20;
  std::vector<Condition> tests;
  for (std::size_t at = 0; at < bytes.size(); at += tests.back().size) {
    const std::size_t size = std::bit_floor(std::min<std::size_t>(4, bytes.size() - at));
    std::uint32_t value = 0;
    std::uint32_t ignored = 0;
    for (const char c : bytes.substr(at, size)) {
      value = value << 8 | static_cast<unsigned char>(c);
      ignored = ignored << 8 | (any_case && is_alpha(c) ? kCaseBit : 0);
    }
    value &= ~ignored;
    tests.push_back({.kind = Kind::bytes,
                     .field = raw,
                     .offset = static_cast<std::uint32_t>(offset + at),
                     .size = static_cast<std::uint32_t>(size),
                     .mask = ignored == 0 ? kAllBits : ~ignored & kAllBits >> (32 - 8 * size),
                     .ranges = {{value, value}}});
  }
  return tests;
}

Condition as_header_bytes(const Condition& number, int ip_version) {
  const FieldRow& row = row_of(number.field);
  const Place& place = row.place_in(ip_version);
  if (place.is_constant()) return constant(accepts(number, place.plus));
  if (place.is_computed()) throw std::logic_error("this field has no fixed place in a header");
  Condition test{.kind = Kind::bytes,
                 .field = bytes_of(row.header),
                 .offset = place.offset,
                 .size = place.width,
                 .mask = place.mask};
  if (row.form != Form::flag && place.shift() == 0 && place.unit == 1 && place.plus == 0) {
    test.mask &= number.mask;
    test.ranges = number.ranges;
    return test;
  }
  std::vector<expr::IntegerRange> accepted;
  const std::uint32_t step = 1U << place.shift();
  const std::uint32_t largest = largest_value(test);
  for (std::uint32_t bytes = 0; bytes <= largest; bytes += step) {
    if (!accepts(number, row.value_of(place, bytes))) continue;
    if (accepted.empty() || accepted.back().last + step != bytes) {
      accepted.push_back({bytes, bytes});
    }
    accepted.back().last = bytes;
  }
  return with_ranges(std::move(test), accepted);
}

Condition with_tests(const Condition& condition,
                     const std::function<Condition(const Condition&)>& replacement) {
  std::vector<Condition> parts;
  parts.reserve(condition.children.size());
  for (const Condition& child : condition.children) parts.push_back(with_tests(child, replacement));
  switch (condition.kind) {
    case Kind::all_of: return all_of(std::move(parts));
    case Kind::any_of: return any_of(std::move(parts));
    case Kind::odd_of: return odd_of(std::move(parts));
    case Kind::negation: return negation(std::move(parts.front()));
    default: return replacement(condition);
  }
}

}  // namespace edgeutils::rules
