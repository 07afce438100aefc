#include "common/document/nginx.h"

#include "common/base/error.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::document {
namespace {

// Each directive as PARENT/DEPTH, its words in brackets, and its last mark.
std::string nginx_outline(std::string_view text) {
  std::string outline;
  NginxReader reader(text, "n.conf");
  while (const std::optional<NginxDirective> directive = reader.next()) {
    outline += directive->parent + "/" + std::to_string(directive->depth);
    for (const Word& word : directive->words) outline += "[" + word.text + "]";
    outline += directive->opens_block ? "{" : ";";
  }
  return outline;
}

TEST_CASE("an nginx configuration is cut into directives") {
  struct Row {
    std::string why, text, outline;
  };
  const Row rows[] = {
      {"nothing but a comment", "# a;", ""},
      {"blocks", "a{b 1;c {d;}}e;", "/0[a]{a/1[b][1];a/1[c]{c/2[d];/0[e];"},
      {"# starts a comment only before a word", "a b#c # d;\r\n e;", "/0[a][b#c][e];"},
      {"quotes hide marks", R"(a "{; '" '}"' "";)", R"(/0[a][{; '][}"][];)"},
      {"only some escapes are undone", R"(a "\"\\\t" \.\;;)", "/0[a][\"\\\t][\\.\\;];"},
      {"a variable's braces", "a ${b}c;", "/0[a][${b}c];"},
      {"Lua has its own comments and strings",
       "x_lua_block { -- don't }\n t = {'}', #t, [==[ ]] } ]==]} --[[ }\n ]] } a;",
       "/0[x_lua_block]{/0[a];"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    CHECK(nginx_outline(row.text) == row.outline);
  }
}

TEST_CASE("each byte of an nginx word knows its place") {
  const NginxDirective directive =
      NginxReader(R"(a "b\"\d";)", "n.conf").next().value_or(NginxDirective{});
  REQUIRE(directive.words.size() == 2);
  CHECK(directive.words[1].start == 2);
  CHECK(directive.words[1].offsets == std::vector<std::size_t>{3, 5, 6, 7});
}

TEST_CASE("a fault in an nginx configuration is pointed at") {
  struct Row {
    std::string text, message;
  };
  const Row rows[] = {
      {"a;\n b 1", "n.conf:2:2: error: this directive never ends"},
      {"a {\n b { }", "n.conf:1:1: error: this block is never closed"},
      {"a_lua_block { {}", "n.conf:1:1: error: this block is never closed"},
      {"a 'b;", "n.conf:1:3: error: this quote is never closed"},
      {"a { b }", "n.conf:1:7: error: unexpected '}'"},
      {"a; }", "n.conf:1:4: error: this '}' closes no block"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.text);
    CHECK_THROWS_WITH_AS(nginx_outline(row.text), row.message.c_str(), Error);
  }
}

}  // namespace
}  // namespace edgeutils::document
