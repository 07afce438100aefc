#include <random>

#include "common/base/text.h"
#include "tests/support/testing/testing.h"
#include "tools/cmsketch/key_reader.h"
#include "tools/cmsketch/keys/fields.h"

namespace edgeutils::cmsketch {
namespace {

// "key*weight@time|..." and the number of skipped lines, or the error without its place.
std::string keys_of(const std::string& text, const KeyOptions& options) {
  testing::TemporaryDirectory directory;
  std::string found;
  try {
    KeyReader reader({directory.write("log", text)}, options);
    while (const std::optional<Batch> batch = reader.next({})) {
      for (std::size_t i = 0; i < batch->keys.size(); ++i) {
        found += batch->keys[i];
        if (!batch->weights.empty()) found += '*' + std::to_string(batch->weights[i]);
        if (!batch->times.empty()) found += '@' + format_timestamp(batch->times[i]).substr(11, 8);
        found += '|';
      }
    }
    return found + std::to_string(reader.skipped());
  } catch (const Error& error) {
    return error.cause();
  }
}

struct KeyRow {
  std::string why;
  KeyOptions options;
  std::string text, expected;
};

std::vector<KeyRow> key_rows() {
  using namespace std::string_literals;
  return {
      {"BOM, CRLF, an empty line, no last newline",
       {},
       "\xef\xbb\xbf"
       "a b\r\n\r\nc",
       "a b|c|1"},
      {"any bytes", {}, "\0\xff\n"s, "\0\xff|0"s},
      {"runs of blanks", {.fields = "2"}, " \ta  b\nshort\n", "b|1"},
      {"a list and an open range", {.fields = "2,1,3-"}, "a b c  d\n", "b a c d|0"},
      {"an empty field is a key", {.fields = "2", .delimiter = "::"}, "a::::c\na\n", "|1"},
      {"a sketch",
       {},
       "\x89"
       "CMS\r\n\x1a\n",
       "this is a sketch, not lines to count"},
      {"field 0", {.fields = "0"}, "", "'0' is not a field"},
      {"a name without a header", {.fields = "ip"}, "", "'ip' is not a field number"},
      {"CSV quotes, also over lines",
       {.fields = "2", .csv = true},
       "1,\"a,\"\"b\"\"\"\n2,\"c\n\nd\"\n",
       "a,\"b\"|c\n\nd|0"},
      {"CSV tuples stay apart",
       {.fields = "1,2", .csv = true},
       "\"a,b\",c\na,\"b,c\"\n",
       "\"a,b\",c|a,\"b,c\"|0"},
      {"a title, semicolons, letter case",
       {.fields = "ip", .csv = true, .weight = "bytes"},
       "Report\n\nBytes;IP\n5;a\n;\n",
       "a*5|0"},
      {"a missing name", {.fields = "ip", .csv = true}, "a,b\n", "the header has no field 'ip'"},
      {"an open quote",
       {.fields = "1", .csv = true},
       "\"a\n",
       "a quote is never closed in the record '\"a'"},
      {"a header over numbered fields", {.fields = "1", .header = true}, "ip\na\n", "a|0"},
      {"groups", {.regex = "u=(\\w+)(?:&v=(.))?"}, "u=a&v=\xff\nu=b\nno\n", "a \xff|b|1"},
      {"a pattern within a field", {.fields = "2", .regex = "^[^?]*"}, "x /a?b\n", "/a|0"},
      {"JSON paths",
       {.paths = "a.b,c.1", .weight = "n"},
       R"({"c":[1,"\"x"],"z":{"b":0},"a":{"b":true},"n":"7"})"
       "\n"
       R"({"a.b":1,"c":[0,2],"n":3})",
       "true \"x*7|1 2*3|0"},
      {"null, cut and no JSON", {.paths = "a"}, "{\"a\":null}\n{\"a\":12\nhello\n", "3"},
      {"prefixes",
       {.fields = "1,2", .prefix = PrefixLengths{24, 48}},
       "192.0.2.9 a\n2001:DB8:1:2::1 b\n[::ffff:192.0.2.1]:80 c\nhost d\n",
       "192.0.2.0/24 a|2001:db8:1::/48 b|192.0.2.0/24 c|1"},
      {"weights",
       {.fields = "1", .weight = "2"},
       "a 5\nb -\nc -1\nd 1.5\ne 2e3\nf 2.000\n",
       "a*5|b*0|e*2000|3"},
      {"times, with the zone in the next field",
       {.fields = "1", .time = "2"},
       "a [17/May/2015:10:05:03 +0200]\nb 2024-06-20 17:47:05\nc 1700000000123456789\nd soon\n",
       "a@08:05:03|b@17:47:05|c@22:13:20|1"},
      {"the times of syslog and of error logs",
       {.regex = "from (\\S+)", .time = "1"},
       "Jan  1 10:30:00 web1 sshd[8]: from a\n2025/01/01 10:30:01 [error] from b\n"
       "[Wed Jan 01 10:30:02.5 2025] [core:error] from c\n",
       "a@10:30:00|b@10:30:01|c@10:30:02|0"},
      {"a column each for the date and the time",
       {.fields = "3", .csv = true, .time = "1"},
       "\"2024-06-20\",\"17:47:05\",a\n",
       "a@17:47:05|0"},
      {"the same, apart",
       {.fields = "ip", .csv = true, .time = "date,time"},
       "Date;IP;Time\n2024-06-20;a;17:47:05\n",
       "a@17:47:05|0"},
      {"dates that only look like seconds",
       {.fields = "1", .delimiter = ",", .time = "2"},
       "a,1 Jan 2025,10:00:00\nb,45658,10:00:00\nc,60,x\n",
       "c@00:01:00|2"},
      {"times too coarse for the window",
       {.fields = "1", .time = "2", .window = std::chrono::seconds(10)},
       "a 2024-06-20 x\nb 2024-06-20 17:47\nc 2024-06-20 17:47:05\n",
       "c@17:47:05|2"},
      {"the header of a W3C log",
       {.fields = "c-ip", .header = true},
       "#Version: 1.0\n#Fields: date c-ip cs-method\n2024-06-20 a GET\n",
       "a|0"},
      {"text after a closing quote", {.fields = "1", .csv = true}, "a,1\n\"b\"c,2\n", "a|1"},
      {"lone CRs", {}, "a\rb\r", "the input is one line, since a CR alone does not end a line"},
      {"an access log by field name",
       {.log_fields = "ip.src, http.request.uri.path,http.response.code,http.referer",
        .weight = "bytes",
        .window = std::chrono::seconds(10)},
       R"(web | 192.0.2.1 - - [17/May/2015:10:05:03 +0000] "GET //a?b HTTP/1.1" 200 5 "-" "c")"
       "\nno log\n",
       "192.0.2.1 /a 200 -*5@10:05:03|1"},
      {"a field that is not logged",
       {.log_fields = "http.host"},
       R"(192.0.2.1 - - [17/May/2015:10:05:03 +0000] "GET / HTTP/1.1" 200 5)",
       "1"},
      {"a misspelt field", {.log_fields = "ip.scr"}, "", "an access log has no field 'ip.scr'"},
  };
}

}  // namespace

TEST_CASE("lines become keys") {
  for (const KeyRow& row : key_rows()) {
    CAPTURE(row.why);
    CHECK(keys_of(row.text, row.options) == row.expected);
  }
}

TEST_CASE("a CSV field of very many lines with quotes is read, or refused at the limit") {
  std::string record = "\"";
  for (int line = 0; line < 300'000; ++line) record += "\"\"\n";
  const KeyOptions second_field{.fields = "2", .delimiter = ",", .csv = true};
  CHECK(keys_of(record + "\",key\n", second_field) == "key|0");
  CHECK(keys_of(record + record.substr(1), second_field).starts_with("a quote is never closed"));
}

TEST_CASE("mutated lines give keys or a message") {
  for (const KeyRow& row : key_rows()) {
    for (std::uint64_t seed = 0; seed < 25 && !row.text.empty(); ++seed) {
      REQUIRE_NOTHROW(keys_of(testing::mutated(row.text, seed), row.options));
    }
  }
}

TEST_CASE("no line that matches a pattern is passed over as no candidate") {
  std::mt19937_64 random(1);
  std::size_t passed_over = 0;
  for (const char* text : {"abc", "(?i)AbC", "ab.*cd", "(abc|bcd)a", "ab|c", "^(ab)?cd$", "[ab]{3}",
                           "a\\x20b", "(?i)\\xe9ab", "x*", "AB+C(dd|\\xc9\\xc9)"}) {
    CAPTURE(std::string(text));
    Pattern pattern(text);
    std::string padded(4000, '\0');
    for (int round = 0; round < 30; ++round) {
      for (char& c : padded) c = "abcdabcdABC \xc9\n"[random() % 14];
      std::string_view rest(padded.data(), padded.size() - LineReader::kPadding);
      std::array<std::string_view, Batch::kMaxSize> lines;
      std::array<bool, Batch::kMaxSize> may_match{};
      const std::size_t count = take_lines(rest, lines);
      pattern.find_candidates(std::span(lines).first(count), may_match);
      std::vector<std::string_view> captures;
      for (std::size_t i = 0; i < count; ++i) {
        if (may_match[i]) continue;
        REQUIRE_FALSE(pattern.match(lines[i], captures));
        ++passed_over;
      }
    }
  }
  CHECK(passed_over > 20'000);
}

TEST_CASE("vectorised splitting agrees with the plain kind") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string padded(random() % 100 + 64, 'x');
    const std::uint64_t density = 2 + random() % 30;
    for (char& c : padded) c = random() % density == 0 ? " \t"[random() % 2] : 'x';
    const std::string_view line(padded.data(), padded.size() - 64);
    Fields fields;
    split_at_blanks(line, SIZE_MAX, fields);
    REQUIRE(fields == split_words(line));
    fields.resize(3);
    for (const std::size_t number : {1, 3}) {
      std::string_view word;
      nth_words({&line, 1}, number, &word);
      REQUIRE(word == fields[number - 1]);
    }
  }
}

}  // namespace edgeutils::cmsketch
