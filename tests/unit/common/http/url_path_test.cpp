#include "common/http/url_path.h"

#include "tests/support/testing/testing.h"

namespace edgeutils::http {

TEST_CASE("a path is normalised as Cloudflare documents") {
  struct Row {
    std::string why, sent, normal;
  };
  const std::vector<Row> rows = {
      {"nothing to do", "/a/b.c;d=e", "/a/b.c;d=e"},
      {"slashes of both kinds", "//%68ello//pa\\th", "/hello/pa/th"},
      {"dot segments", "/x/../admin/./a/.", "/admin/a/"},
      {"escaped dot segments", "/x/%2e%2E/admin", "/admin"},
      {"slashes merge before dots are resolved", "/a//../b", "/b"},
      {"above the root", "/../../a/..", "/"},
      {"names that only start with dots", "/.env/..a/...", "/.env/..a/..."},
      {"reserved characters stay escaped", "/a%2fb%3f", "/a%2Fb%3F"},
      {"bytes that a URL may not hold", "/caf\xc3\xa9 {", "/caf%C3%A9%20%7B"},
      {"a percent sign that starts no escape", "/%%32%65/%4", "/%252e/%254"},
      {"the target of OPTIONS", "*", "*"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    CHECK(normalized_path(row.sent) == row.normal);
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
      const std::string once = normalized_path(testing::mutated(row.sent, seed));
      REQUIRE(normalized_path(once) == once);
    }
  }
}

}  // namespace edgeutils::http
