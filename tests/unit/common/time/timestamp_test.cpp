#include "common/time/timestamp.h"

#include "tests/support/testing/testing.h"

using namespace edgeutils;

TEST_CASE("every way to write one moment gives that moment") {
  for (const char* text :
       {"2024-06-20T17:47:05Z", "2024-06-20 19:47:05+02:00", "2024-06-20T12:17:05-0530",
        "[20/Jun/2024:10:47:05 -0700]", "20/Jun/2024:17:47:05", "1718905625", "1718905625000",
        "1718905625000000", "1718905625000000000"}) {
    CAPTURE(text);
    CHECK(format_timestamp(parse_timestamp(text, "")) == "2024-06-20T17:47:05Z");
  }
  CHECK(format_timestamp(*to_timestamp("1718905625.25"), 3) == "2024-06-20T17:47:05.250Z");
}

TEST_CASE("impossible and partial times are refused") {
  for (const char* text :
       {"2023-02-29", "2024-06-20T24:00", "2024-06-20T17", "20/Foo/2024:00:00:00", "", "1.",
        "9999-01-01", "18446744073709551615", "2024-06-20T17:47x"}) {
    CAPTURE(text);
    CHECK_FALSE(to_timestamp(text));
  }
}

TEST_CASE("a time at the start of a line ends where its form does") {
  struct Row {
    std::string why, text, time, rest;
  };
  const std::vector<Row> rows = {
      {"syslog", "Jun  2 17:47:05 web1", "2024-06-02T17:47:05Z", " web1"},
      {"syslog, last year", "Dec 31 23:59:59 web1", "2023-12-31T23:59:59Z", " web1"},
      {"syslog, in a zone ahead", "Jun 21 01:00:00", "2024-06-21T01:00:00Z", ""},
      {"nginx's error log", "2024/06/20 17:47:05 [error]", "2024-06-20T17:47:05Z", " [error]"},
      {"Apache's", "Thu Jun 20 17:47:05.123456 2019] [", "2019-06-20T17:47:05Z", "] ["},
      {"two columns", "2024-06-20\t17:47:05\t-0100", "2024-06-20T17:47:05Z", "\t-0100"},
      {"a zone", "2024-06-20 17:47:05 -0100 x", "2024-06-20T18:47:05Z", " x"},
      {"a number that is no zone", "2024-06-20 17:47:05 -12 x", "2024-06-20T17:47:05Z", " -12 x"},
      {"the afternoon", "2024-06-20 05:47:05 PM", "2024-06-20T17:47:05Z", ""},
      {"a date alone", "2024-06-20 192.0.2.1", "2024-06-20T00:00:00Z", " 192.0.2.1"},
  };
  const Timestamp present = parse_timestamp("2024-06-20T18:00:00Z", "");
  for (const Row& row : rows) {
    CAPTURE(row.why);
    const LoggedTime found = leading_time(row.text, present).value_or(LoggedTime());
    CHECK(format_timestamp(found.time) == row.time);
    CHECK(row.text.substr(found.length) == row.rest);
  }
  CHECK_FALSE(leading_time("2024-06-20T17:47:05x", present));
  CHECK_FALSE(leading_time("Mayday 17:47:05", present));
}
