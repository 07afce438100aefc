#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"

// Numbers as people type and read them. Parsing is strict: decimal, no sign, nothing left over.
namespace edgeutils {

using Duration = std::chrono::nanoseconds;

std::optional<std::uint64_t> to_unsigned(std::string_view text);
std::optional<double> to_double(std::string_view text);  // Finite; may be negative.
std::optional<Duration> to_duration(std::string_view text);

// These throw an Error at `where` that shows the accepted form.
std::uint64_t parse_unsigned(std::string_view text, const Location& where, std::uint64_t min = 0,
                             std::uint64_t max = UINT64_MAX);
std::uint64_t parse_count(std::string_view text, const Location& where);  // 500, 20k, 1.5M: tens
std::uint64_t parse_size(std::string_view text, const Location& where);   // 512, 64M, 1GiB: twos
Duration parse_duration(std::string_view text, const Location& where);    // 500ms, 1h30m, 7d
double parse_share(std::string_view text, const Location& where);         // 0.1%, 150%, 0.001

double to_seconds(Duration duration);

std::string format_integer(std::uint64_t value);  // 1,234,567
std::string format_count(double value);           // 950, 16.1k, 2.30M
std::string format_size(std::uint64_t bytes);     // 512 B, 3.5 MiB
std::string format_duration(Duration duration);   // 250ms, 1.5s, 2h30m
std::string format_share(double share);           // 80.0%, 0.05%, <0.01%

}  // namespace edgeutils
