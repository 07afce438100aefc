#include "common/time/timestamp.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace edgeutils {
namespace {

constexpr Duration kSecond = std::chrono::seconds(1);

// Reads a time from left to right. A step that does not fit marks the whole reading as failed.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  bool accept(char c) {
    if (rest_.empty() || to_lower(rest_.front()) != to_lower(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  void expect(char c) { failed_ = !accept(c) || failed_; }

  int number(int digits, int max) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits) value = value * 10 + take_digit();
    failed_ = failed_ || digits > 0 || value > max;
    return value;
  }

  int month_name() {
    constexpr std::string_view kNames = "janfebmaraprmayjunjulaugsepoctnovdec";
    for (std::size_t month = 0; month < 12; ++month) {
      if (!equal_ignoring_case(kNames.substr(3 * month, 3), rest_.substr(0, 3))) continue;
      rest_.remove_prefix(3);
      return static_cast<int>(month) + 1;
    }
    return 0;
  }

  // In billionths; 0 if there is none.
  std::int64_t fraction() {
    if (!accept('.') && !accept(',')) return 0;
    failed_ = failed_ || !at_digit();
    std::int64_t value = 0;
    for (std::int64_t scale = 100'000'000; at_digit(); scale /= 10) value += scale * take_digit();
    return value;
  }

  // Runs of blanks and tabs count as one, as in "Jan  1".
  bool blanks() {
    const std::size_t count = std::min(rest_.find_first_not_of(" \t"), rest_.size());
    rest_.remove_prefix(count);
    return count > 0;
  }

  void skip_weekday() {
    if (rest_.size() > 4 && rest_[3] == ' ' &&
        std::string_view("Mon Tue Wed Thu Fri Sat Sun ").find(rest_.substr(0, 4)) != kNone) {
      rest_.remove_prefix(4);
    }
  }

  // Runs `read`, and undoes it if it gives false or fails.
  template <typename Read>
  bool attempt(Read read) {
    const TimeScanner before = *this;
    if (read() && !failed_) return true;
    *this = before;
    return false;
  }

  // The time of day in UTC, from a clock reading and its zone.
  Duration time_of_day() {
    Duration time = std::chrono::hours(number(2, 23));
    expect(':');
    time += std::chrono::minutes(number(2, 59));
    step_ = std::chrono::minutes(1);
    if (accept(':')) {
      time += std::chrono::seconds(number(2, 60));
      step_ = rest_.starts_with('.') || rest_.starts_with(',') ? Duration() : kSecond;
      time += Duration(fraction());
    }
    constexpr Duration kHalfDay = std::chrono::hours(12);
    if (attempt([&] { return accept(" AM") && at_boundary(); })) time %= kHalfDay;
    if (attempt([&] { return accept(" PM") && at_boundary(); })) time = time % kHalfDay + kHalfDay;
    Duration offset{};
    attempt([&] { return read_zone(offset) && at_boundary(); });
    return time - offset;
  }

  [[nodiscard]] bool at_digit() const { return !rest_.empty() && is_digit(rest_.front()); }
  [[nodiscard]] bool finished() const { return !failed_ && rest_.empty(); }
  [[nodiscard]] bool at_boundary() const {
    return !failed_ && (rest_.empty() || std::string_view(" \t\"]").find(rest_[0]) != kNone);
  }
  [[nodiscard]] std::size_t bytes_left() const { return rest_.size(); }
  [[nodiscard]] Duration step() const { return step_; }

 private:
  static constexpr std::size_t kNone = std::string_view::npos;

  bool read_zone(Duration& offset) {
    const bool apart = accept(' ');
    if (accept('Z') || accept("UTC")) return true;
    const bool west = accept('-');
    if (!west) expect('+');
    Duration size = std::chrono::hours(number(2, 23));
    const bool has_minutes = accept(':') || at_digit();
    if (has_minutes) size += std::chrono::minutes(number(2, 59));
    // In the middle of a line, " -12" is more likely the next field.
    if (!at_boundary() || (apart && !has_minutes && !rest_.empty())) return false;
    offset = west ? -size : size;
    return true;
  }

  int take_digit() {
    const int digit = rest_.front() - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  std::string_view rest_;
  bool failed_ = false;
  Duration step_ = std::chrono::days(1);
};

constexpr int kLastYear = 2261;

std::optional<Timestamp> on_date(int year, int month, int day, Duration time) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok() || year < 1970 || year > kLastYear) return std::nullopt;
  return std::chrono::sys_days(date) + time;
}

// 2024-06-20 or 2024/06/20, and the time of day if one follows.
std::optional<Timestamp> read_year_first(TimeScanner& scanner, char separator) {
  const int year = scanner.number(4, kLastYear);
  scanner.expect(separator);
  const int month = scanner.number(2, 12);
  scanner.expect(separator);
  const int day = scanner.number(2, 31);
  Duration time{};
  const bool has_time = scanner.attempt([&] {
    if (!scanner.accept('T') && !scanner.blanks()) return false;
    time = scanner.time_of_day();
    return true;
  });
  return on_date(year, month, day, has_time ? time : Duration());
}

std::optional<Timestamp> read_common_log(TimeScanner& scanner) {
  const int day = scanner.number(2, 31);
  scanner.expect('/');
  const int month = scanner.month_name();
  scanner.expect('/');
  const int year = scanner.number(4, kLastYear);
  scanner.expect(':');
  return on_date(year, month, day, scanner.time_of_day());
}

// Jun 20 17:47:05, and the year if one follows.
std::optional<Timestamp> read_month_first(TimeScanner& scanner, bool has_year, Timestamp present) {
  const int month = scanner.month_name();
  if (month == 0 || !scanner.blanks()) return std::nullopt;
  int day = scanner.number(1, 9);
  if (scanner.at_digit()) day = 10 * day + scanner.number(1, 9);
  scanner.expect(' ');
  const Duration time = scanner.time_of_day();
  if (has_year) {
    scanner.expect(' ');
    return on_date(scanner.number(4, kLastYear), month, day, time);
  }
  const auto latest = std::chrono::floor<std::chrono::days>(present) + std::chrono::days(2);
  const int this_year = static_cast<int>(std::chrono::year_month_day(latest).year());
  for (int year = this_year; year >= this_year - 8; --year) {  // February 29 may be so far back.
    const std::optional<Timestamp> found = on_date(year, month, day, time);
    if (found && *found <= latest) return found;
  }
  return std::nullopt;
}

}  // namespace

Timestamp wall_clock() { return std::chrono::system_clock::now(); }

Duration monotonic_clock() { return std::chrono::steady_clock::now().time_since_epoch(); }

std::optional<Timestamp> from_iso8601(std::string_view text) {
  TimeScanner scanner(text);
  const std::optional<Timestamp> time = read_year_first(scanner, '-');
  return scanner.finished() ? time : std::nullopt;
}

std::optional<Timestamp> from_common_log(std::string_view text) {
  if (text.ends_with(']')) text.remove_suffix(1);
  TimeScanner scanner(text);
  scanner.accept('[');
  const std::optional<Timestamp> time = read_common_log(scanner);
  return scanner.finished() ? time : std::nullopt;
}

std::optional<LoggedTime> leading_time(std::string_view text, Timestamp present) {
  TimeScanner scanner(text);
  scanner.skip_weekday();
  const std::string_view date = text.substr(text.size() - scanner.bytes_left());
  if (date.size() < 10) return std::nullopt;
  std::optional<Timestamp> time;
  if (!scanner.at_digit()) {
    time = read_month_first(scanner, date.size() < text.size(), present);
  } else if (date[2] == '/') {
    time = read_common_log(scanner);
  } else if (date[4] == '-' || date[4] == '/') {
    time = read_year_first(scanner, date[4]);
  }
  if (!time || !scanner.at_boundary()) return std::nullopt;
  // Many writers of ISO 8601 leave out a fraction that happens to be zero.
  const bool may_be_finer = date[4] == '-' && scanner.step() == kSecond;
  return LoggedTime{*time, may_be_finer ? Duration() : scanner.step(),
                    text.size() - scanner.bytes_left()};
}

std::optional<Timestamp> from_epoch(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find('.'));
  const auto whole = to_unsigned(digits);
  TimeScanner scanner(text.substr(digits.size()));
  const std::int64_t billionths = scanner.fraction();
  if (!whole || !scanner.finished()) return std::nullopt;
  // The coarsest unit in which the number is not past the last year.
  constexpr std::uint64_t kLimit = 9'214'646'400'000'000'000;
  for (std::int64_t unit = 1'000'000'000; unit > 0; unit /= 1000) {
    if (*whole >= kLimit / static_cast<std::uint64_t>(unit)) continue;
    return Timestamp(
        Duration(static_cast<std::int64_t>(*whole) * unit + billionths * unit / 1'000'000'000));
  }
  return std::nullopt;
}

std::optional<Timestamp> to_timestamp(std::string_view text) {
  if (const auto time = from_common_log(text)) return time;
  if (const auto time = from_iso8601(text)) return time;
  return from_epoch(text);
}

Timestamp parse_timestamp(std::string_view text, const Location& where) {
  if (const auto time = to_timestamp(text)) return *time;
  throw Error(where, quote(text) + " is not a time",
              "write it like 2024-06-20T17:47:05Z, or as seconds since 1970");
}

std::string format_timestamp(Timestamp time, int fraction_digits) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::int64_t seconds = (time - day) / std::chrono::seconds(1);
  std::string text =
      fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                  seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (fraction_digits > 0) {
    text += fmt::format(".{:09}", (time - day).count() % 1'000'000'000)
                .substr(0, static_cast<std::size_t>(fraction_digits) + 1);
  }
  return text + 'Z';
}

}  // namespace edgeutils
