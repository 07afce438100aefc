#include "tools/rulecheck/values/value_formats.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/address.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/rulecheck/values/wording.h"

namespace edgeutils::rulecheck {
namespace {

std::optional<FormatFault> fault_unless(bool valid, const document::Value& value,
                                        std::string_view kind, std::string_view form) {
  if (valid) return std::nullopt;
  return FormatFault{fmt::format("{} is not {}", shown(value), kind), fmt::format("use {}", form)};
}

std::optional<FormatFault> prefix_fault(const document::Value& value) {
  const std::string_view text = value.text();
  const std::optional<Prefix> prefix = to_prefix(text);
  if (!prefix || to_address(text.substr(0, text.find('/'))) == prefix->address) {
    return fault_unless(prefix.has_value(), value, "a prefix",
                        "the form 192.0.2.0/24 or 2001:db8::/32");
  }
  return FormatFault{fmt::format("{} has bits set past its length", shown(value)),
                     fmt::format("write {}, or lengthen it", to_string(*prefix))};
}

}  // namespace

ValueFormat parse_value_format(std::string_view name, const Location& where) {
  static const std::vector<std::string> kNames = {"address", "ipv4", "ipv6",
                                                  "prefix",  "port", "duration"};
  const auto found = std::find(kNames.begin(), kNames.end(), name);
  if (found != kNames.end()) return static_cast<ValueFormat>(found - kNames.begin());
  throw Error(where, fmt::format("{} is not a format", quote(name)), suggest(name, kNames));
}

std::optional<FormatFault> format_fault(const document::Value& value, ValueFormat format) {
  const std::string_view text = value.text();
  if (format == ValueFormat::prefix) return prefix_fault(value);
  if (format == ValueFormat::port) {
    const std::uint64_t port = to_unsigned(text).value_or(0);
    return fault_unless(port >= 1 && port <= UINT16_MAX, value, "a port",
                        "a number from 1 to 65535");
  }
  if (format == ValueFormat::duration) {
    return fault_unless(
        !text.empty() && (text == "0" || is_alpha(text.back())) && to_duration(text), value,
        "a duration", "a number and a unit, such as 500ms, 1h30m or 7d");
  }
  const std::optional<IpAddress> address = to_address(text);
  if (format == ValueFormat::ipv4) {
    return fault_unless(address && !address->is_v6, value, "an IPv4 address", "the form 192.0.2.1");
  }
  if (format == ValueFormat::ipv6) {
    return fault_unless(address && address->is_v6, value, "an IPv6 address",
                        "the form 2001:db8::1");
  }
  return fault_unless(address.has_value(), value, "an IP address",
                      "the form 192.0.2.1 or 2001:db8::1");
}

}  // namespace edgeutils::rulecheck
