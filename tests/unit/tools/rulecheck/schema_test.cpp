#include "tools/rulecheck/schema/schema.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/document/json.h"
#include "common/document/syntax.h"
#include "common/process/walk.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::rulecheck {
namespace {

// The findings as "COLUMN message", or the cause of the Error.
std::string validated(const std::string& schema, const std::string& json, bool formats = false) {
  testing::TemporaryDirectory directory;
  try {
    const Schema compiled(directory.write("s.json", schema), {.assert_formats = formats});
    std::vector<std::string> lines;
    for (const Finding& finding : compiled.check(document::parse_json(json), "f", 10)) {
      lines.push_back(fmt::format("{} {}", finding.where.column, finding.message));
    }
    return join(lines, " | ");
  } catch (const Error& error) {
    return error.cause();
  }
}

struct SchemaRow {
  std::string why, schema, json, result;
};

const std::vector<SchemaRow>& schema_rows() {
  static const std::string kTagged = R"({"oneOf":[
      {"properties":{"kind":{"const":"log"}}},
      {"properties":{"kind":{"const":"limit"},"rate":{"type":"integer"}},"required":["rate","per"]}]})";
  static const std::vector<SchemaRow> rows = {
      {"each fault at its value",
       R"({"items":{"properties":{"p":{"maximum":9}},"required":["p"]}})", R"([{"p":10},{}])",
       "7 0.p: 10 is above the maximum of 9 | 11 1: the required key 'p' is missing"},
      {"an extra key at the key", R"({"additionalProperties":false})", R"({"a":1})",
       "2 the key 'a' is not allowed"},
      {"the tag picks the branch, though it has more faults", kTagged,
       R"({"kind":"limit","rate":"x"})",
       "24 rate: expected an integer, found the string 'x' | 1 the required key 'per' is missing"},
      {"no branch has the tag", kTagged, R"({"kind":"x"})",
       "9 kind: expected one of 'log', 'limit', found 'x'"},
      {"no branch has the type", R"({"anyOf":[{"type":"string"},{"type":"array"}]})", "1",
       "1 expected a string or an array, found the number 1"},
      {"the type picks the branch",
       R"({"oneOf":[{"type":"string"},{"type":"array","minItems":1}]})", "[]",
       "1 0 items, fewer than the minimum of 1"},
      {"two branches", R"({"oneOf":[true,true]})", "1",
       "1 matches 2 alternatives of \"oneOf\", and must match exactly one"},
      {"unevaluated", R"({"allOf":[{"properties":{"a":true}}],"unevaluatedProperties":false})",
       R"({"a":1,"b":2})", "8 the key 'b' is not allowed"},
      {"decimal multiples", R"({"items":{"multipleOf":0.01}})", "[19.99,0.001]",
       "8 1: 0.001 is not a multiple of 0.01"},
      {"past a double's precision", R"({"maximum":9007199254740992})", "9007199254740993",
       "1 9007199254740993 is above the maximum of 9007199254740992"},
      {"ECMA escapes", R"({"pattern":"^\\u00e9\\s[^]\\p{Script=Greek}(?<n>[[])$"})",
       R"("é\u00a0\nα[")", ""},
      {"$ is the very end", R"({"pattern":"^a$"})", R"("a\n")",
       R"(1 'a\n' does not match the pattern '^a$')"},
      {"lookahead", R"x({"items":{"pattern":"a(?=b)"}})x", R"(["ab","ac"])",
       "7 1: 'ac' does not match the pattern 'a(?=b)'"},
      {"a group that took no part matches nothing", R"({"pattern":"^(?:(a)|b)\\1[\\w-.]$"})",
       R"("b-")", ""},
      {"$ is the very end for PCRE2 too", R"({"pattern":"^(?!b)a$"})", R"("a\n")",
       R"(1 'a\n' does not match the pattern '^(?!b)a$')"},
      {"an overrun is no pass, even under not", R"({"not":{"pattern":"^(?=a)(a|a)+$"}})",
       '"' + std::string(30, 'a') + "!\"",
       "1 the pattern '^(?=a)(a|a)+$' needs more work on '" + std::string(30, 'a') +
           "!' than its limit allows, so the rest of the document is unchecked"},
      {"a faulty pattern", R"({"pattern":"(a"})", "1",
       "cannot run the pattern '(a': missing closing parenthesis"},
      {"tuples mean draft 7", R"({"items":[true],"additionalItems":false})", "[1,2]",
       "4 1: the schema allows no value here"},
      {"a bad keyword", R"({"required":true})", "1", "\"required\" must be an array of strings"},
      {"the network", R"({"$ref":"https://example.com/s"})", "1",
       "no local file for the reference 'https://example.com/s'"},
      {"a loop", R"({"$ref":"#"})", "1", "the schema recurses past the limit of 1,500 levels"},
      {"draft 4's bounds and ids",
       R"({"$schema":"http://json-schema.org/draft-04/schema#","items":{"$ref":"#n"},
         "definitions":{"n":{"id":"#n","minimum":0,"exclusiveMinimum":true}}})",
       "[1,0]", "4 1: 0 is not above 0"},
      {"a flag on a bound means draft 4", R"({"maximum":1,"exclusiveMaximum":true})", "1",
       "1 1 is not below 1"},
      {"2019-09's recursion reaches the outer schema",
       R"({"$schema":"https://json-schema.org/draft/2019-09/schema","$recursiveAnchor":true,"$ref":"tree",
         "maxItems":1,"$defs":{"t":{"$id":"tree","$recursiveAnchor":true,"items":{"$recursiveRef":"#"}}}})",
       "[[1,2]]", "2 0: 2 items, more than the maximum of 1"},
      {"meta-schemas are known", R"({"$ref":"http://json-schema.org/draft-07/schema#"})",
       R"({"not":{"minItems":-1}})", "20 not.minItems: -1 is below the minimum of 0"},
      {"and so are their parts",
       R"({"$ref":"http://json-schema.org/draft-04/schema#/definitions/stringArray"})", "[1]",
       "2 0: expected a string, found the number 1"},
      {"draft 3", R"({"$schema":"http://json-schema.org/draft-03/schema#"})", "1",
       "the dialect 'http://json-schema.org/draft-03/schema' is not supported"},
  };
  return rows;
}

TEST_CASE("a schema says what is wrong and where") {
  for (const SchemaRow& row : schema_rows()) {
    CAPTURE(row.why);
    CHECK(validated(row.schema, row.json) == row.result);
  }
}

TEST_CASE("formats are checked only on request") {
  const std::array<std::string, 3> rows[] = {
      {"ipv4", "192.0.2.1", "::1"},
      {"date", "2000-02-29", "1900-02-29"},
      {"date-time", "2025-11-18T11:20:00Z", "2025-11-18T11:20:00"},
      {"email", "a.b@example.com", "a..b@example.com"},
      {"uri-reference", "../a?b", "a b"},
      {"regex", "(?<=a+)b", "(a"},
      {"duration", "P1DT2H", "P1H"},
      {"uri", "https://example.com/a%20b", "https://example.com/a b"}};
  for (const auto& row : rows) {
    const std::string schema = R"({"format":")" + row[0] + "\"}";
    CHECK(validated(schema, '"' + row[1] + '"', true).empty());
    CHECK(validated(schema, '"' + row[2] + '"', true).ends_with("is not a valid " + row[0]));
    CHECK(validated(schema, '"' + row[2] + '"').empty());
  }
}

TEST_CASE("alternatives that each descend stay within the limit on steps") {
  const std::string schema = R"({"oneOf":[
      {"properties":{"arg":{"$ref":"#"},"op":{"const":"a"}}},
      {"properties":{"arg":{"$ref":"#"},"op":{"const":"b"}}}],"type":"object"})";
  const auto nested = [](std::string json) {
    for (int i = 0; i < 60; ++i) json = R"({"arg":)" + json + R"(,"op":"b"})";
    return json;
  };
  CHECK(validated(schema, nested(R"({"op":"a"})")).empty());
  CHECK(
      validated(schema, nested("7")).ends_with("arg.arg: expected an object, found the number 7"));
}

TEST_CASE("a mutated schema is run or refused") {
  std::size_t run = 0;
  for (const SchemaRow& row : schema_rows()) {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
      run += validated(testing::mutated(row.schema, seed), row.json).empty() ? 1 : 0;
    }
  }
  CHECK(run > 0);
}

std::size_t run_suite_file(const std::string& file, const SchemaOptions& options) {
  testing::TemporaryDirectory directory;
  const std::vector<document::Value> groups = document::parse_file(file);
  std::size_t cases = 0;
  for (const document::Value& group : groups.at(0).items()) {
    const Schema schema(directory.write("s.json", to_json(*group.find("schema"))), options);
    for (const document::Value& test : group.find("tests")->items()) {
      INFO(file, ":", test.position().line);
      CHECK(schema.check(*test.find("data"), file, 10).empty() == test.find("valid")->is_true());
      ++cases;
    }
  }
  return cases;
}

TEST_CASE("every required case of the JSON Schema Test Suite passes") {
  const std::optional<std::string> suite = testing::corpus_path("json-schema");
  if (!suite) return;
  SchemaOptions options{.directories = {{"http://localhost:1234/", *suite + "/remotes"}}};
  for (const Draft draft : {Draft::draft7, Draft::draft2020}) {
    options.draft = draft;
    std::size_t cases = 0;
    for (const std::string& file :
         walk(*suite + (draft == Draft::draft7 ? "/tests/draft7" : "/tests/draft2020-12"))) {
      cases += run_suite_file(file, options);
    }
    CAPTURE(cases);
    CHECK(cases > 900);
  }
}

TEST_CASE("the built-in meta-schemas judge mutated schemas as the published ones do") {
  const std::optional<std::string> suite = testing::corpus_path("json-schema");
  if (!suite) return;
  std::size_t refused = 0;
  for (const auto& [uri, tests] :
       {std::pair("https://json-schema.org/draft-07/schema", "/tests/draft7"),
        std::pair("https://json-schema.org/draft/2020-12/schema", "/tests/draft2020-12")}) {
    const Schema ours(uri, {});
    const Schema published(uri, {.directories = {{"https://json-schema.org/", *suite + "/meta"}}});
    for (const std::string& file : walk(*suite + tests)) {
      const std::vector<document::Value> groups = document::parse_file(file);
      for (const document::Value& group : groups.at(0).items()) {
        document::Value schema = *group.find("schema");
        if (!schema.is_object() || schema.size() == 0) continue;
        for (const document::Value& test : group.find("tests")->items()) {
          schema.members().back().value = *test.find("data");
          CAPTURE(to_json(schema));
          const bool valid = published.check(schema, file, 1).empty();
          CHECK(ours.check(schema, file, 1).empty() == valid);
          refused += valid ? 0 : 1;
        }
      }
    }
  }
  CHECK(refused > 500);
}

}  // namespace
}  // namespace edgeutils::rulecheck
