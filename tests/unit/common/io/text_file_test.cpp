#include "common/io/input.h"
#include "common/io/path.h"
#include "tests/support/testing/testing.h"

using namespace edgeutils;

TEST_CASE("text is decoded as people save it") {
  using namespace std::string_literals;
  struct Row {
    std::string why, saved, text;
  };
  const Row rows[] = {
      {"byte order mark", "\xef\xbb\xbfx\n", "x\n"},
      {"lone CRs", "x\ry\r", "x\ny\n"},
      {"lone CRs in UTF-16", "\xff\xfex\0\r\0y\0"s, "x\ny"},
      {"a CR inside a line stays", "x\ry\n", "x\ry\n"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    CHECK_FALSE(looks_binary(row.saved));
    CHECK(decode_text(row.saved, "file") == row.text);
  }
  CHECK(testing::error_from([] { decode_text("\xff\xfex\0\0\xd8\n\0"s, "file"); }) ==
        "file:1:2: error: the UTF-16 text holds half of a character");
  CHECK(looks_binary("ELF\0"s));
}

TEST_CASE("a file's extension is its name's, under any compression") {
  const std::pair<std::string, std::string> rows[] = {
      {"a/B.JSON", "json"}, {"b.yaml.zst", "yaml"}, {"a.d/b", ""}, {"a/.list", ""}, {"b.gz", ""}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    CHECK(extension_of(row.first) == row.second);
  }
}
