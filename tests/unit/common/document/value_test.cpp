#include "common/document/value.h"

#include "common/document/json.h"
#include "common/document/parse.h"
#include "common/document/path.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::document {
namespace {

TEST_CASE("an edit keeps unknown fields, their order and their digits") {
  Value root = parse_json(R"({"z":1.50,"big":123456789012345678901234567890,"list":[1,2,3]})");
  const Value before = root;
  root.set("z", Value::string("a string too long to be stored inline"));
  root.find("list")->push_back(Value::unsigned_integer(4));
  root.set("new", {}).set("on", Value::boolean(true));
  CHECK(to_json(root) ==
        R"({"z":"a string too long to be stored inline",)"
        R"("big":123456789012345678901234567890,"list":[1,2,3,4],"new":{"on":true}})");
  CHECK(before.find("z")->text() == "1.50");
  root = std::move(*root.find("new"));
  CHECK(to_json(root) == R"({"on":true})");
}

TEST_CASE("whole numbers are exact or absent") {
  CHECK(parse_json("1e3").as_integer() == 1000);
  CHECK(parse_json("-9223372036854775808").as_integer() == INT64_MIN);
  CHECK(parse_json("18446744073709551615").as_unsigned() == UINT64_MAX);
  for (const char* text : {"1.5", "9223372036854775808", "1e400", "\"1\""}) {
    CHECK_FALSE(parse_json(text).as_integer());
  }
  CHECK_FALSE(parse_json("-1").as_unsigned());
}

TEST_CASE("equality ignores key order and the spelling of numbers") {
  const Value a = parse_json(R"({"a":1,"b":[0,true]})");
  const Value b = parse_json(R"({"b":[-0.0,true],"a":1.0})");
  CHECK(a == b);
  CHECK(hash_value(a) == hash_value(b));
  CHECK(parse_json("9007199254740993") != parse_json("9007199254740992"));
  CHECK(parse_json("1") != parse_json("\"1\""));
}

TEST_CASE("a path finds values in document order") {
  const Value root = parse_json(R"({"f":[{"n":1},{"m":2},{"n":3}],"a.b":{"*":4,"c":5}})");
  const std::pair<std::string, std::string> rows[] = {
      {"f.*.n", "13"}, {".f[].n", "13"},     {"f.2.n", "3"},       {"f[1].*", "2"},
      {"f.3", ""},     {R"("a.b".*)", "45"}, {R"("a.b"."*")", "4"}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    std::string found;
    for (const Path::Match& match : Path(row.first).match(root)) found += to_json(*match.value);
    CHECK(found == row.second);
  }
  CHECK(Path(R"("a.b".*)").expand(root).at(0).first.text() == R"("a.b"."*")");
  CHECK(Path("*.*").expand(parse_json("[1, [2, 3]]")).at(1).first.text() == "1.1");
  const Value nested = parse_json(R"({"a": {"a": [{"b": 1}]}, "b": 2})");
  CHECK(Path("**.b").expand(nested).at(1).first.text() == "a.a.0.b");
  CHECK(Path("**.a.**.b").match(nested).size() == 1);
  CHECK(testing::error_from([] { Path("a..b").text().clear(); }).ends_with("has an empty part"));
}

}  // namespace
}  // namespace edgeutils::document
