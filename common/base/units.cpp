#include "common/base/units.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>

#include "common/base/text.h"

namespace edgeutils {
namespace {

struct TimeUnit {
  std::string_view name;
  std::int64_t nanoseconds;
};

constexpr std::int64_t kSecondInNanoseconds = 1'000'000'000;
constexpr std::array<TimeUnit, 8> kTimeUnits{{{"w", 604'800 * kSecondInNanoseconds},
                                              {"d", 86'400 * kSecondInNanoseconds},
                                              {"h", 3'600 * kSecondInNanoseconds},
                                              {"m", 60 * kSecondInNanoseconds},
                                              {"s", kSecondInNanoseconds},
                                              {"ms", 1'000'000},
                                              {"us", 1'000},
                                              {"ns", 1}}};

// Removes the digits and dots that start `text`, and gives their value.
std::optional<double> take_decimal(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  text.remove_prefix(digits.size());
  return to_double(digits);
}

// A number with an optional K, M, G or T, each `step` times the one before.
std::optional<std::uint64_t> to_scaled(std::string_view text, double step) {
  if (const auto exact = to_unsigned(text)) return exact;
  const auto number = take_decimal(text);
  if (!number || text.size() != 1) return std::nullopt;
  const std::size_t power = std::string_view("kmgt").find(to_lower(text[0]));
  if (power == std::string_view::npos) return std::nullopt;
  const double value = std::round(*number * std::pow(step, static_cast<double>(power + 1)));
  if (value >= 0x1p64) return std::nullopt;
  return static_cast<std::uint64_t>(value);
}

std::string three_digits(double value) {
  if (value >= 99.95) return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : 2);
}

}  // namespace

std::optional<std::uint64_t> to_unsigned(std::string_view text) {
  std::uint64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value);
  if (status != std::errc{} || stop != end) return std::nullopt;
  return value;
}

std::optional<double> to_double(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value);
  if (status != std::errc{} || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<Duration> to_duration(std::string_view text) {
  if (text == "0") return Duration::zero();
  double total = 0;
  do {
    const auto number = take_decimal(text);
    const std::string_view name = text.substr(0, text.find_first_of("0123456789."));
    text.remove_prefix(name.size());
    std::int64_t scale = 0;
    for (const TimeUnit& unit : kTimeUnits) {
      if (unit.name == name) scale = unit.nanoseconds;
    }
    if (!number || scale == 0) return std::nullopt;
    total += *number * static_cast<double>(scale);
  } while (!text.empty());
  // 146 years: small enough that adding it to today's date cannot overflow.
  if (total >= 0x1p62) return std::nullopt;
  return Duration(std::llround(total));
}

std::uint64_t parse_unsigned(std::string_view text, const Location& where, std::uint64_t min,
                             std::uint64_t max) {
  const auto value = to_unsigned(text);
  if (value && *value >= min && *value <= max) return *value;
  throw Error(where, quote(text) + (value ? " is out of range" : " is not a whole number"),
              max == UINT64_MAX ? fmt::format("use a whole number, {} or more", min)
                                : fmt::format("use a number from {} to {}", min, max));
}

std::uint64_t parse_count(std::string_view text, const Location& where) {
  if (const auto value = to_scaled(text, 1000)) return *value;
  throw Error(where, quote(text) + " is not a count", "write it like 500, 20k or 1.5M");
}

std::uint64_t parse_size(std::string_view text, const Location& where) {
  std::string_view number = text;
  if (number.ends_with("iB")) {
    number.remove_suffix(2);
  } else if (number.ends_with('B')) {
    number.remove_suffix(1);
  }
  if (const auto value = to_scaled(number, 1024)) return *value;
  throw Error(where, quote(text) + " is not a size", "write it like 512, 64K, 16M or 1G");
}

Duration parse_duration(std::string_view text, const Location& where) {
  if (const auto value = to_duration(text)) return *value;
  throw Error(where, quote(text) + " is not a duration",
              "give a unit, as in 500ms, 30s, 5m, 2h or 7d");
}

double parse_share(std::string_view text, const Location& where) {
  const bool percent = text.ends_with('%');
  const auto value = to_double(percent ? text.substr(0, text.size() - 1) : text);
  // A bare 50 is far more likely a forgotten % than 5000%.
  if (value && !std::signbit(*value) && (percent || *value <= 1)) {
    return percent ? *value / 100 : *value;
  }
  throw Error(where, quote(text) + " is not a share", "write it like 50% or 0.5");
}

double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

std::string format_integer(std::uint64_t value) {
  std::string text = std::to_string(value);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string format_count(double value) {
  if (value < 999.5) {
    return fmt::format("{:.{}f}", value, value < 10 && value != std::floor(value) ? 1 : 0);
  }
  std::string_view prefixes = "kMGTPE";
  for (value /= 1000; value >= 999.5 && prefixes.size() > 1; value /= 1000) {
    prefixes.remove_prefix(1);
  }
  return three_digits(value) + prefixes.front();
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  std::string_view prefixes = "KMGTPE";
  double value = static_cast<double>(bytes) / 1024;
  while (value >= 1024) {
    value /= 1024;
    prefixes.remove_prefix(1);
  }
  return fmt::format("{:.{}f} {}iB", value, value == std::floor(value) ? 0 : 1, prefixes.front());
}

std::string format_duration(Duration duration) {
  const std::int64_t total = duration.count();
  if (total < 0) return "-" + format_duration(-duration);
  for (std::size_t i = 1; i < kTimeUnits.size(); ++i) {
    const TimeUnit& unit = kTimeUnits[i];
    if (total < unit.nanoseconds) continue;
    if (unit.nanoseconds <= kSecondInNanoseconds) {
      const double value = static_cast<double>(total) / static_cast<double>(unit.nanoseconds);
      return fmt::format("{:g}{}", std::round(value * 10) / 10, unit.name);
    }
    const TimeUnit& smaller = kTimeUnits[i + 1];
    const std::int64_t rest = total % unit.nanoseconds / smaller.nanoseconds;
    return fmt::format("{}{}", total / unit.nanoseconds, unit.name) +
           (rest == 0 ? "" : fmt::format("{}{}", rest, smaller.name));
  }
  return "0s";
}

std::string format_share(double share) {
  if (share == 0) return "0%";
  if (share > 0 && share < 0.0001) return "<0.01%";
  if (share < 1 && share > 0.999) return ">99.9%";
  return fmt::format("{:.{}f}%", share * 100, std::abs(share) < 0.01 ? 2 : 1);
}

}  // namespace edgeutils
