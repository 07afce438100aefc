#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/document/value.h"

namespace edgeutils::rulecheck {

enum class ValueFormat : std::uint8_t { address, ipv4, ipv6, prefix, port, duration };

ValueFormat parse_value_format(std::string_view name, const Location& where);

struct FormatFault {
  std::string cause;
  std::string hint;
};

std::optional<FormatFault> format_fault(const document::Value& value, ValueFormat format);

}  // namespace edgeutils::rulecheck
