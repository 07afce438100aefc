#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/expr/value_set.h"
#include "common/rules/fields.h"

namespace edgeutils::rules {

// A packet expression reduced to four kinds of test, which is all that a back end must know.
// It is only ever asked of IP packets. A test of something that the packet lacks is false.
struct Condition {
  enum class Kind : std::uint8_t {
    all_of,    // With no children: true.
    any_of,    // With no children: false.
    odd_of,    // xor
    negation,  // Of its one child.
    // (`field` & `mask`) is in `ranges`. Single TCP flags are masks of tcp_flags, and the fields
    // of the DNS header are tests of its bytes.
    number,
    // (the big-endian `size` bytes at `offset` of the raw `field`, & `mask`) is in `ranges`.
    // `size` is 1, 2 or 4. tcp.options and dns become bytes of tcp and udp.payload.
    bytes,
    // ip_src or ip_dst is in set->addresses. `list` names the set if it is a named list.
    address,
    // dns.qry.name ends with `suffix`, of `size` characters. `ranges` holds 1, as for a flag.
    name_suffix,
  };
  static constexpr std::uint32_t kNoMask = UINT32_MAX;

  bool operator==(const Condition&) const = default;
  [[nodiscard]] bool is_true() const { return kind == Kind::all_of && children.empty(); }
  [[nodiscard]] bool is_false() const { return kind == Kind::any_of && children.empty(); }

  Kind kind = Kind::all_of;
  std::vector<Condition> children;  // Never of the parent's kind, constant, or alone under a join.
  PacketField field = PacketField::ip_version;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t mask = kNoMask;
  // Sorted, apart, not empty, and within 0 and largest_value().
  std::vector<expr::Range<std::uint32_t>> ranges;
  expr::SharedSet set;
  std::string list;
  std::string suffix;
  bool any_case = false;
};

// The most that a number or bytes test can read, after its mask.
std::uint32_t largest_value(const Condition& test);

// These fold constants and flatten.
Condition constant(bool truth);
Condition all_of(std::vector<Condition> parts);
Condition any_of(std::vector<Condition> parts);
Condition odd_of(std::vector<Condition> parts);
Condition negation(Condition part);

// `test` with those of `ranges`, which are normalised, that it can reach; false if none.
Condition with_ranges(Condition test, const std::vector<expr::IntegerRange>& ranges);
// The values up to largest_value() that `test` does not accept.
std::vector<expr::IntegerRange> rejected_values(const Condition& test);

// `test` is of a number or of bytes.
bool accepts(const Condition& test, std::uint32_t unmasked_value);

Condition number_in(PacketField field, const std::vector<expr::IntegerRange>& ranges);
Condition byte_is_present(PacketField raw, std::int64_t offset);
// Tests that all hold if the raw field has `bytes` at `offset`.
std::vector<Condition> bytes_equal(PacketField raw, std::int64_t offset, std::string_view bytes,
                                   bool any_case = false);
// A test of a number that has a fixed place, as a test of its header's bytes or a constant.
Condition as_header_bytes(const Condition& number, int ip_version);

// `condition` rebuilt with each of its tests replaced.
Condition with_tests(const Condition& condition,
                     const std::function<Condition(const Condition&)>& replacement);

}  // namespace edgeutils::rules
