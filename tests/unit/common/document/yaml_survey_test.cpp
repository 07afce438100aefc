#include "common/document/yaml_survey.h"

#include <fmt/core.h>

#include "tests/support/testing/testing.h"

namespace edgeutils::document {
namespace {

std::string times(std::string_view text, std::size_t count) {
  std::string all;
  for (std::size_t i = 0; i < count; ++i) all += text;
  return all;
}

// `form` for each level from 1, with {0} the level and {1} the one before.
std::string levels(std::string_view form, int count) {
  std::string all;
  for (int level = 1; level <= count; ++level) {
    all += fmt::format(fmt::runtime(form), level, level - 1);
  }
  return all;
}

std::string surveyed(const std::string& text) {
  const ParseOptions options{"f"};
  return testing::error_from([&] { survey_yaml_limits(Scanner(text, options, kMaxBytes)); });
}

std::string parsed_in_full(const std::string& text) {
  return testing::error_from([&] { parse_yaml(text, {"f"}); });
}

const std::string& every_construct() {
  static const std::string text = R"(%YAML 1.2
--- # [
plain: it's "[ {
  [ and goes on
"quoted \" [": 'it''s
  [ {'
literal: !!str |-
  - [ " *a

  &b {
list: &list
- ? key
  : value
- - !<tag:a,b> {a: [1, "]"], b:c d: e}  # '
- &e
map:
  <<: {a: 1}
...
---
)";
  return text;
}

TEST_CASE("the survey refuses what the parser does, at the same place") {
  const std::pair<std::string, std::string> rows[] = {
      {"flow nesting", "a: " + times("[", 256)},
      {"block nesting", times("- ", 257) + "x"},
      {"nesting by alias", "a0: &a0 [x]\n" + levels("a{0}: &a{0} [*a{1}]\n", 300)},
      {"flow aliases", "a0: &a0 [x]\n" + levels("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", 9) +
                           "b: [*a9, *a9, *a9]"},
      {"block aliases", "a0: &a0\n- x\n" + levels("a{0}: &a{0}\n- *a{1}\n- k: *a{1}\n", 16) +
                            "b:\n" + times("- *a16\n", 3)},
      {"long text", "- &a " + times("x", 100'000) + "\n" + times("- *a\n", 700)},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    const std::string text = every_construct() + row.second;
    CHECK(surveyed(text).find("limit of") != std::string::npos);
    CHECK(surveyed(text) == parsed_in_full(text));
  }
}

TEST_CASE("the survey passes what only looks past a limit") {
  const std::string brackets = times("[", 300);
  const std::pair<std::string, std::string> rows[] = {
      {"at the limit", "a: " + times("[", 255) + times("]", 255)},
      {"a comment", "a: 1 # " + brackets},
      {"plain text", "a: x\n  " + brackets},
      {"quoted text", "a: ['\n  ''" + brackets + "', \"\\\"" + brackets + "\"]"},
      {"a block scalar", "- a: >\n\n    " + brackets + "\r\n\r\n    " + times("- ", 300)},
      {"many siblings", levels("a{0}:\n- b:\n  - [c]\n", 300)},
      {"merges that override",
       "a0: &a0 {k: 1}\n" + levels("a{0}: &a{0} {{<<: *a{1}, k: 1}}\n", 2000)},
      {"anchors on nothing", "z: &z\nb: " + times("x", 100'000) + "\n" + levels("a{0}: *z\n", 700)},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(parsed_in_full(row.second) == "no error");
    CHECK(surveyed(row.second) == "no error");
  }
}

TEST_CASE("the survey gets through mutated YAML, and keeps its place in what is valid") {
  const std::string& good = every_construct();
  const std::string harmless = "\n---\na: |\n  " + times("[", 300);
  int valid = 0;
  for (std::uint64_t seed = 0; seed < 3000; ++seed) {
    const std::string text = testing::mutated(good, seed) + harmless;
    const std::string verdict = surveyed(text);
    if (parsed_in_full(text) != "no error") continue;
    ++valid;
    CAPTURE(text);
    CHECK(verdict == "no error");
  }
  CHECK(valid > 100);
}

}  // namespace
}  // namespace edgeutils::document
