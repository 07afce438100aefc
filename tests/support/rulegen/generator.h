#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>

#include "tests/support/packets/builder.h"

namespace edgeutils::testing {

// What the generated rules and frames may hold; a back end turns off what it says it cannot see.
struct RuleFeatures {
  bool vlans = true;
  bool extension_headers = true;  // Also IPv6 fragments.
  bool damage = true;             // Cut frames, and random bytes in headers.
  bool slices = true;             // Also bit_slice and ip.opt.type.
  bool rare_fields = true;        // Those that BGP flowspec and ip6tables lack, and masks.
  bool dns = true;                // The header's fields, and whole names.
  int dns_labels = 127;  // The most in a name whose end a rule must find; 0 for no such rule.
};

// Random packet expressions, and Ethernet frames drawn from the same few values so that they often
// match. The same seed gives the same sequence.
class RuleGenerator {
 public:
  explicit RuleGenerator(std::uint64_t seed, RuleFeatures features = {})
      : random_(seed), features_(features) {}

  std::string expression(int depth = 2);
  std::string slice_comparison();
  std::string filter(int depth = 2);  // In tcpdump's syntax.
  // JSON. Mostly block rules, with some skip and log, named r0, r1 and so on.
  std::string ruleset(const std::string& name, int rules, int depth = 2);
  ByteVector frame();  // At least 14 bytes.

 private:
  template <typename T>
  T pick(std::initializer_list<T> values) {
    return *(values.begin() + random_() % values.size());
  }
  bool one_in(unsigned odds) { return random_() % odds == 0; }

  std::string comparison();
  std::string number_comparison(const std::string& subject,
                                std::initializer_list<std::int64_t> values);
  std::string address_comparison();
  std::string rare_comparison();
  std::string dns_comparison();
  ByteVector dns_message();
  IpAddress any_address(bool v6);
  PacketSpec spec();

  std::mt19937_64 random_;
  RuleFeatures features_;
};

}  // namespace edgeutils::testing
