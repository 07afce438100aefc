#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/base/units.h"

namespace edgeutils {

// Nanoseconds since 1970 UTC. The readers below take the years 1970 to 2261.
using Timestamp = std::chrono::sys_time<Duration>;

Timestamp wall_clock();
// Time since boot, as the kernel's bpf_ktime_get_ns counts it. Never steps back.
Duration monotonic_clock();

// 2024-06-20, then optionally T or a blank, 17:47, :05, .123, and Z, +02, +02:00 or +0200.
// Without a zone the time is UTC.
std::optional<Timestamp> from_iso8601(std::string_view text);
// 20/Jun/2024:17:47:05 +0200, with or without the brackets and the zone.
std::optional<Timestamp> from_common_log(std::string_view text);
// Seconds, milliseconds, microseconds or nanoseconds, told apart by size; a fraction may follow.
std::optional<Timestamp> from_epoch(std::string_view text);
// Any of the three.
std::optional<Timestamp> to_timestamp(std::string_view text);
Timestamp parse_timestamp(std::string_view text, const Location& where);

// A time as it stands in a log.
struct LoggedTime {
  Timestamp time;
  Duration step{};         // Between the times that its form can show; 0 if that is not known.
  std::size_t length = 0;  // Of its text.
};

// The time at the start of `text`, up to a blank, a tab, a quote, "]" or the end. Besides the first
// two forms above, this reads 2024/06/20 17:47:05 (nginx's error log), Thu Jun 20 17:47:05.123 2024
// (Apache's) and Jun 20 17:47:05 (syslog). The last has no year, and takes the latest that does not
// put it more than two days after `present`.
std::optional<LoggedTime> leading_time(std::string_view text, Timestamp present);

// 2024-06-20T17:47:05Z, with up to nine digits of the second's fraction.
std::string format_timestamp(Timestamp time, int fraction_digits = 0);

}  // namespace edgeutils
