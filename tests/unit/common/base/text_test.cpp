#include "common/base/text.h"

#include "common/base/error.h"
#include "common/base/json_writer.h"
#include "tests/support/testing/testing.h"

using namespace edgeutils;

TEST_CASE("printable text cannot drive a terminal") {
  CHECK(printable("caf\u00e9 \x1b[2J\n") == "caf\u00e9 \\x1b[2J\\n");
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
  CHECK(printable("\xff\xc0\x80") == "\\xff\\xc0\\x80");
  std::string right_to_left_override;
  append_utf8(right_to_left_override, 0x202e);
  CHECK(printable(right_to_left_override) == "\\xe2\\x80\\xae");
}

TEST_CASE("shell_quote makes one word of anything") {
  CHECK(shell_quote("a/b.c") == "a/b.c");
  CHECK(shell_quote("") == "''");
  CHECK(shell_quote("it's $(x)") == "'it'\\''s $(x)'");
}

TEST_CASE("a misspelling gets the nearest name, and anything else the list") {
  CHECK(suggest("ratelimt", {"action", "ratelimit"}) == "did you mean 'ratelimit'?");
  CHECK(suggest("laod", {"load", "dump"}) == "did you mean 'load'?");
  CHECK(suggest("zzz", {"load", "dump"}) == "use one of: load, dump");
}

TEST_CASE("an excerpt puts its carets under the bytes, counted in characters") {
  const std::string text = "first\r\n\u00e9t\u00e9 = bad\r\n";
  const std::size_t offset = text.find("bad");
  CHECK(to_string(locate("f", text, offset)) == "f:2:7");
  CHECK(render(excerpt_at(text, offset, 3)) == "  \u00e9t\u00e9 = bad\n        ^^^\n");
  CHECK(render({std::string(5000, 'x'), 2500, 1}).size() < 300);
}

TEST_CASE("JSON output is valid whatever the text") {
  JsonWriter json;
  json.begin_object().member("a", "\"\\\n\x01\xff\u00e9").key("b").begin_array();
  json.value(1).value(0.5).value(true).null().end_array().end_object();
  CHECK(json.text() == "{\"a\":\"\\\"\\\\\\n\\u0001\\ufffd\u00e9\",\"b\":[1,0.5,true,null]}");
}

TEST_CASE("an excerpt of a long line holds only what is shown") {
  const std::string line = std::string(100'000, 'a') + "bad" + std::string(100'000, 'z');
  const Excerpt excerpt = excerpt_at(line, 100'000, 3);
  CHECK(excerpt.line.size() < 1000);
  CHECK(render(excerpt) == render({line, 100'000, 3}));
}
