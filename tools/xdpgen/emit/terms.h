#pragma once

#include <string>
#include <vector>

#include "common/rules/condition.h"

// For targets whose rule is a list of tests that must all hold.
namespace edgeutils::xdpgen::emit {

inline constexpr std::size_t kMaxTermsPerRule = 4096;

// Tests that all hold: at most one per field and mask, the addresses first and then the protocol.
// A test of a transport's field brings a test of the protocol with it.
using Term = std::vector<rules::Condition>;

// Terms, one of which holds exactly when `condition` does for a well-formed packet of that IP
// version. Throws Inexpressible for a negated test of bytes that a packet may lack, and past
// kMaxTermsPerRule.
std::vector<Term> terms_of(const rules::Condition& condition, int version);

// `term`, and if it reads a transport's header, a test that the packet is no later fragment.
// Linux's quick path for nftables, which iptables uses too, reads ports from such a fragment's
// payload.
Term without_later_fragments(Term term);

// Each way to take one string from every list, joined by blanks; empty strings are left out.
std::vector<std::string> combinations(const std::vector<std::vector<std::string>>& choices);

// "53", or "1024-65535" with that separator.
std::vector<std::string> range_texts(const rules::Condition& test, std::string_view separator);

// Whether the test holds for every packet that has its field.
bool accepts_all(const rules::Condition& test);

// The smallest rate per second, minute or hour that is not below a rule's.
struct RoundRate {
  std::uint64_t count;
  std::string_view unit;
};
RoundRate round_rate(std::uint64_t count, std::int64_t period_seconds);

}  // namespace edgeutils::xdpgen::emit
