#include <fmt/core.h>

#include "common/base/text.h"
#include "tests/support/testing/testing.h"
#include "tools/rulecheck/checks/changes.h"
#include "tools/rulecheck/checks/path_checks.h"
#include "tools/rulecheck/values/cells.h"

namespace edgeutils::rulecheck {
namespace {

using document::Path;

Source parsed(const std::string& text) {
  Source source{.name = "f", .text = text};
  Findings faults;
  parse_source(source, faults);
  REQUIRE(faults.empty());
  return source;
}

std::string summary(const Findings& findings) {
  std::vector<std::string> lines;
  for (const Finding& finding : findings) {
    lines.push_back(
        fmt::format("{}:{} {}", finding.where.line, finding.where.column, finding.message));
  }
  return join(lines, " | ");
}

std::string numbers(int count) {
  std::vector<std::string> all;
  all.reserve(count);
  for (int i = 0; i < count; ++i) all.push_back(std::to_string(i));
  return "[" + join(all, ",") + "]";
}

Checks references(const char* from, const char* to) {
  return {.references = {{Path(from), Path(to)}}};
}

TEST_CASE("checks by path") {
  struct Row {
    std::string why, text;
    Checks checks;
    std::string result;
  };
  const Row rows[] = {
      {"required in each item",
       "- a: 1\n- b: 1\n- a:",
       {.required = {Path("*.a")}},
       "2:3 '*.a' is required, and missing here | 3:3 '*.a' is required, and null here"},
      {"required in each document",
       "a: 1\n---\nb: 1",
       {.required = {Path("a")}},
       "3:1 'a' is required, and missing here"},
      {"below 80%", numbers(7), {.max_items = {{Path(), 10}}}, ""},
      {"at 80%",
       numbers(8),
       {.max_items = {{Path(), 10}}},
       "1:1 the document has 8 items, 80% of the limit of 10"},
      {"too few",
       "a = []",
       {.min_items = {{Path("a"), 1}}},
       "1:1 'a' has 0 items, fewer than the minimum of 1"},
      {"nothing to count",
       "a = 1",
       {.max_items = {{Path("a"), 1}}},
       "1:5 'a' is the number 1, and has no items to count"},
      {"a typo", "a = [1]", {.unique = {Path("b.*")}}, "1:1 the path 'b.*' matches nothing"},
      {"an empty list", "a = []", {.unique = {Path("a.*")}}, "1:5 the path 'a.*' matches nothing"},
      {"an empty list, allowed", "a = []", {.allow_empty = true, .unique = {Path("a.*")}}, ""},
      {"required in each item of an empty list, allowed",
       "a = []",
       {.allow_empty = true, .required = {Path("a.*.n")}},
       ""},
      {"an empty table does not excuse its key",
       "a = {}",
       {.allow_empty = true, .required = {Path("a.b.*")}},
       "1:5 'a.b.*' is required, and missing here"},
      {"an array means its items",
       "a = [1, 1.0]",
       {.unique = {Path("a")}},
       "1:9 'a' must be unique, and 1.0 appears again"},
      {"a column",
       "a,b\nx,1\nx,2",
       {.unique = {Path("a")}},
       "3:1 'a' must be unique, and 'x' appears again"},
      {"across lines",
       "{\"a\":1}\n{\"a\":1}",
       {.unique = {Path("*.a")}},
       "2:6 '*.a' must be unique, and 1 appears again"},
      {"not across a stream's documents",
       "{\"a\":[1]}\n{\"a\":[1]}",
       {.unique = {Path("a.*")}},
       ""},
      {"dangling", "- {n: a, p: ~}\n- {n: b, p: c}", references("*.p", "*.n"),
       "2:13 '*.p' refers to 'c', which is not in '*.n'"},
      {"a diamond is no cycle", "a: {d: [b, c]}\nb: {d: [c]}\nc: {}", references("*.d", "*"), ""},
      {"a cycle through keys", "[g.a]\np='b'\n[g.b]\np='a'", references("g.*.p", "g"),
       "4:3 'g.*.p' forms a cycle: a -> b -> a"},
      {"a cycle across documents", "n: a\np: b\n---\nn: b\np: a", references("p", "n"),
       "5:4 'p' forms a cycle: a -> b -> a"},
      {"two collections", "r: [{n: a, to: a}]\nh: [a]", references("r.*.to", "h"), ""},
      {"ports",
       "p = [1, '65535', 0]",
       {.formats = {{Path("p"), ValueFormat::port}}},
       "1:18 p: 0 is not a port"},
      {"prefixes",
       "10.0.0.0/8\n::1\n10.0.0.1/8",
       {.formats = {{Path("*"), ValueFormat::prefix}}},
       "3:1 *: '10.0.0.1/8' has bits set past its length"},
      {"durations",
       "d = ['1h30m', 30]",
       {.formats = {{Path("d"), ValueFormat::duration}}},
       "1:15 d: 30 is not a duration"},
      {"addresses",
       "a: 010.0.0.1",
       {.formats = {{Path("a"), ValueFormat::address}}},
       "1:4 a: '010.0.0.1' is not an IP address"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    Findings findings;
    check_paths(parsed(row.text), row.checks, findings);
    CHECK(summary(findings) == row.result);
  }
}

TEST_CASE("a number in a local style is read only if it has one meaning") {
  const std::pair<std::string, std::string> rows[] = {
      {"0,125", "0.125"},     {"-1.234,5", "-1234.5"},  {"1,234.5", "1234.5"},
      {"1\u00A0234", "1234"}, {"1,234,567", "1234567"}, {"1,234", ""},
      {"1,2,3", ""},          {"10.0.0.1", ""},         {"a,5", ""}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(localised_number(row.first).value_or(Value()).text() == row.second);
  }
}

TEST_CASE("a very long cycle is found, and shortened") {
  constexpr int kLength = 20'000;
  std::string table = "n,p\n";
  for (int i = 0; i < kLength; ++i) table += fmt::format("{},{}\n", i, (i + 1) % kLength);
  Findings findings;
  check_paths(parsed(table), references("p", "n"), findings);
  CHECK(summary(findings).ends_with("19 -> (19980 more) -> 0"));
}

TEST_CASE("changes since the previous version") {
  struct Row {
    std::string why, before, now, result;
  };
  const Row rows[] = {
      {"at the limit", numbers(10), numbers(15), ""},
      {"past it", numbers(10), numbers(16), "1:1 the document grew by 60%, from 10 to 16 items"},
      {"shrunk", numbers(10), numbers(4), "1:1 the document shrank by 60%, from 10 to 4 items"},
      {"very small", numbers(2), numbers(9), ""},
      {"a key and a type", "a=1\nb=2", "b='2'\nc=3",
       "1:1 the key 'a' has vanished | 1:3 'b' was a number, and is now the string '2'"},
      {"reordered, added and removed items", "- {id: a, x: 1}\n- {id: b, y: s}\n- {id: c}",
       "- {id: b, y: t}\n- {id: a, x: 2}\n- {id: d}", ""},
      {"paired by id", "- {id: a, x: 1}\n- {id: b}", "- {id: b, x: 1}\n- {id: a}",
       "2:3 the key '*.x' has vanished"},
      {"a column is one finding", "a,b,c\n1,2,3\n4,5,6", "a,b\n1,2\n4,5",
       "2:1 the key '*.c' has vanished"},
      {"a type among unpaired items", "[1,2]", "[1,null]", "1:4 '*' was a number, and is now null"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    Findings findings;
    check_changes(parsed(row.before), parsed(row.now), kDefaultMaxChange, findings);
    CHECK(summary(findings) == row.result);
  }
}

}  // namespace
}  // namespace edgeutils::rulecheck
