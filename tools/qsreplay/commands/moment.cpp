#include "tools/qsreplay/commands/moment.h"

#include <algorithm>

#include "common/base/text.h"
#include "tools/qsreplay/store/clock.h"

namespace edgeutils::qsreplay {
namespace {

std::optional<Micros> time_of_day(std::string_view text, Micros now) {
  constexpr Micros kDay = 86'400'000'000;
  const char* padding = text.find(':') == 1 ? "0" : "";
  // Read on the second day of 1970, so that no zone takes it out of range.
  const auto time = from_iso8601(std::string("1970-01-02T").append(padding).append(text));
  if (!time) return std::nullopt;
  return now - (now - to_micros(time->time_since_epoch())) % kDay;
}

}  // namespace

Moment parse_moment_at(std::string_view text, const Location& where, Micros now) {
  text = trim(text);
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_digit)) {
    return {false, static_cast<std::int64_t>(parse_unsigned(text, where, 0, INT64_MAX))};
  }
  auto time = text.starts_with('@') ? from_epoch(text.substr(1)) : from_iso8601(text);
  if (!time) time = from_common_log(text);
  if (time) return {true, to_micros(time->time_since_epoch())};
  if (const auto today = time_of_day(text, now)) return {true, *today, true};
  if (text == "now") return {true, now};
  const auto age = to_duration(text.ends_with(" ago") ? text.substr(0, text.size() - 4) : text);
  if (age) return {true, std::max<Micros>(now - to_micros(*age), 0)};
  throw Error(where, quote(text) + " is neither a sequence nor a time",
              "write 41, 20:10 (UTC), 2025-11-18T11:20:00+01:00, @1763464800, 15m or now");
}

Moment parse_moment(std::string_view text, const Location& where) {
  return parse_moment_at(text, where, now_micros());
}

}  // namespace edgeutils::qsreplay
