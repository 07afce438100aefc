#include "common/expr/rust_regex.h"

#include "common/expr/pattern.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::expr {
namespace {

TEST_CASE("patterns are judged as Rust's regex crate judges them") {
  for (const char* refused : {"${jndi:", R"(\Qa.b\E)", R"([\w-.]+)", "a{,5}", "a{b}", R"(\012)",
                              R"(\pL)", "[[]", "(?i)*", "[\u00e9]"}) {
    CAPTURE(refused);
    CHECK_FALSE(read_rust_regex(refused).fault.empty());
  }
  for (const char* differing :
       {R"(\<script)", "[a&&b]", "[a[b]]", "[!--]", "a{1, 2}", R"(\b{start}a)"}) {
    CAPTURE(differing);
    CHECK_FALSE(read_rust_regex(differing).difference.empty());
  }
  for (const char* same :
       {R"(\$\{jndi:)", R"([\w.-]+)", "[]a]", "[[:alpha:]&]", R"((?u)\pL)", "a}", R"(\/\ )"}) {
    CAPTURE(same);
    CHECK(read_rust_regex(same).fault + read_rust_regex(same).difference == "");
  }
}

TEST_CASE("a pattern that only Rust takes runs with Rust's meaning") {
  struct Row {
    std::string pattern, matching, other;
  };
  const Row rows[] = {
      {"(?x) a \\  b # c", "a b", "ab"},
      {"^(?<n>a)b", "ab", "b"},
      {"^a++a$", "aa", "a"},
      {"^\\u00e9+$", "\u00e9\u00e9", "\u00e9\xa9"},
      {"(?iu)^\u00c9$", "\u00e9", "e"},
      {".{1024,}", std::string(1024, 'a'), std::string(1023, 'a')},
      {"^a{2,1500}$", std::string(1500, 'a'), std::string(1501, 'a')},
      {"^(a{40}){40}$", std::string(1600, 'a'), std::string(1560, 'a')},
  };
  for (const Row& row : rows) {
    CAPTURE(row.pattern);
    const Regex regex(row.pattern);
    REQUIRE(regex.fault().empty());
    CHECK(regex.matches(row.matching));
    CHECK_FALSE(regex.matches(row.other));
  }
  CHECK(Regex("(a){1001}(b)").groups(std::string(1001, 'a') + 'b').size() == 3);
  CHECK_FALSE(Regex("((a{1000}){1000}){1000}").fault().empty());
}

TEST_CASE("a stored pattern that RE2 takes keeps its meaning") {
  CHECK(Regex(R"(\<script)").matches("<script"));
  CHECK_FALSE(Regex(R"(\<script)").matches(" script"));
  CHECK(Regex(R"(\Qa.b\E)").matches("a.b"));
}

}  // namespace
}  // namespace edgeutils::expr
