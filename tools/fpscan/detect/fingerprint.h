#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/fpscan/sample/sample.h"

namespace edgeutils::fpscan {

// In the order in which an expression names them.
enum class Field : std::uint8_t {
  fragmented,
  tcp_flags,
  icmp_type,
  icmp_code,
  source_port,
  destination_port,
  length,
  tcp_header_length,
  tcp_window,
  tcp_sequence,
  ip_id,
  dont_fragment,
  ttl,
  payload0,  // Four bytes from that offset.
  payload2,
  payload4,
  payload8,
  payload12,
};
inline constexpr int kFieldCount = static_cast<int>(Field::payload12) + 1;

constexpr bool is_payload(Field field) { return field >= Field::payload0; }

// Nothing if the packet lacks the field.
std::optional<std::uint32_t> value_of(const Sample& sample, Field field);

// The field has one of `values` (sorted), or lies from values[0] to values[1].
struct Condition {
  [[nodiscard]] bool accepts(std::uint32_t value) const {
    if (is_range) return value - values[0] <= values[1] - values[0];
    for (const std::uint32_t each : values) {
      if (each == value) return true;
    }
    return false;
  }

  Field field = Field::length;
  std::vector<std::uint32_t> values;
  bool is_range = false;
};

// Users' systems start at 64 or 128, and many flood tools at 255.
inline constexpr std::uint32_t kHighestUsualTtl = 128;

// Protocols that hosts on the internet have everyday uses for.
bool is_everyday_protocol(std::uint8_t protocol);

// What the packets of one vector share. It never matches path-MTU messages.
struct Fingerprint {
  [[nodiscard]] const Condition* find(Field field) const;
  // The value, if the fingerprint allows the field just one.
  [[nodiscard]] std::optional<std::uint32_t> exactly(Field field) const;
  void set(Condition condition);  // In place of any other on that field.

  [[nodiscard]] bool matches(const Sample& sample) const;
  // In the rule language, as a plain conjunction.
  [[nodiscard]] std::string expression() const;

  Prefix victim;
  std::optional<std::uint8_t> protocol;  // Without one: any that is not an everyday protocol.
  std::vector<Condition> conditions;     // By field.
  std::vector<Prefix> sources;           // Empty for any.
};

}  // namespace edgeutils::fpscan
