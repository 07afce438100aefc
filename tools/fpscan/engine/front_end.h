#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "tools/fpscan/engine/observation.h"
#include "tools/fpscan/engine/parameters.h"

namespace edgeutils::fpscan {

using Value = std::int64_t;  // A number, or the hash of a text. Never negative.
inline constexpr Value kAbsent = -1;

// How a field may be used in a rule.
struct Field {
  std::size_t most_values = 1;  // That one condition may list; 0 if the field is not to be used.
  bool has_ranges = false;
  bool follows = false;   // It is the byte after the field before it, and a run is one condition.
  double length = 2;      // What it adds to a rule. More for a field that a flood can easily vary.
  bool is_basic = false;  // A rule names it whenever the vector shares it.
};

struct Condition {
  [[nodiscard]] bool accepts(Value value) const {
    if (is_range) return value >= values[0] && value <= values[1];
    return std::find(values.begin(), values.end(), value) != values.end();
  }

  std::size_t field = 0;
  std::vector<Value> values;  // In order. For a range, its two ends.
  bool is_range = false;
};

// Conditions that must all hold, in the order of their fields.
using Pattern = std::vector<Condition>;

inline const Condition* find_condition(const Pattern& pattern, std::size_t field) {
  const auto found = std::ranges::find(pattern, field, &Condition::field);
  return found == pattern.end() ? nullptr : &*found;
}

struct ClientsSeen {
  std::size_t of_service = 0;
  std::size_t of_victim = 0;
};

// What the engine must be told about packets, or about requests.
class FrontEnd {
 public:
  explicit FrontEnd(const Parameters& given) : parameters(given) {}
  virtual ~FrontEnd() = default;

  [[nodiscard]] virtual std::span<const Field> fields() const = 0;
  [[nodiscard]] virtual Value value(const Observation& row, std::size_t field) const = 0;

  // The largest share of an ordinary host's traffic that is unproven, of this kind, and fits the
  // pattern. With no condition it is 1 for a kind that users send without ever proving themselves.
  [[nodiscard]] virtual double usual_share(std::uint8_t kind, const Pattern& pattern) const = 0;
  // The conditions of a vector's description that name the attacked service.
  [[nodiscard]] virtual Pattern service_of(std::uint8_t kind, const Pattern& description) const = 0;
  // Whether a user's traffic of kind `other` shows what users send in place of `kind`.
  [[nodiscard]] virtual bool compares(std::uint8_t /*kind*/, std::uint8_t /*other*/) const {
    return true;
  }
  // Whether a user loses anything if a packet of this kind is dropped.
  [[nodiscard]] virtual bool is_needed(std::uint8_t /*kind*/) const { return true; }
  // Whether unproven traffic with this description, outside the time of the flood, is users'.
  [[nodiscard]] virtual bool may_be_users(std::uint8_t kind, const Pattern& description) const {
    return chance(kind, service_of(kind, description), description, {}) > parameters.tolerable_harm;
  }
  // The chance that a client of the service fits the pattern, before any is checked. If none was
  // seen, the flood may have copied whatever all of them share.
  [[nodiscard]] virtual double chance(std::uint8_t kind, const Pattern& service,
                                      const Pattern& pattern, ClientsSeen seen) const = 0;

  [[nodiscard]] bool matches(const Pattern& pattern, const Observation& row) const {
    return std::ranges::all_of(pattern, [&](const Condition& condition) {
      return condition.accepts(value(row, condition.field));
    });
  }
  [[nodiscard]] Rows matching(const Pattern& pattern, const Rows& rows) const {
    return rows_where(rows, [&](const Observation& row) { return matches(pattern, row); });
  }

  Parameters parameters;
};

}  // namespace edgeutils::fpscan
