#include "common/rules/terraform.h"

#include "common/base/text.h"
#include "common/document/json.h"
#include "tests/support/testing/testing.h"

namespace edgeutils::rules {
namespace {

// Each expression, or "?" for one that is computed.
std::string expressions_in_terraform(const std::string& text) {
  const TerraformResources resources = read_terraform_source(text, "main.tf");
  std::vector<std::string> found;
  for (const auto* values : {&resources.rulesets, &resources.others}) {
    for (const document::Value& value : *values) {
      visit_expressions(value, [&](const document::Value& expression, bool /*is_value*/) {
        found.emplace_back(document::is_computed(expression) ? "?" : trim(expression.text()));
      });
    }
  }
  return join(found, " | ");
}

std::string ruleset_resource(const std::string& body) {
  return "resource \"cloudflare_ruleset\" \"a\" {\n  phase = \"p\"\n" + body + "\n}\n";
}

TEST_CASE("the literal parts of a ruleset in Terraform are read, and the rest is marked") {
  struct Row {
    std::string why, body, found;
  };
  const Row rows[] = {
      {"escapes", R"(rules { expression = "\"\u00e9$${x}\\" })", "\"\u00e9${x}\\"},
      {"quotes and braces in a template", R"(rules { expression = "${join("}", var.c)}" })", "?"},
      {"comments", "/* } */ rules { # }\n expression = (\n\"a\" // b\n) }", "a"},
      {"a here-document", "rules = [{ expression = <<-E\r\n  a \\n\r\n  E\r\n }]", "a \\n"},
      {"a conditional", R"(rules = [{ expression : var.a == 1 ? "a" : "b", "action" = "log" }])",
       "?"},
      {"objects in a call", R"(rules = concat([{ action = "log", expression = "a" }], var.b))",
       "a"},
      {"a variable", "rules = var.rules", "?"},
      {"a loop", "rules = [for k, v in var.r : {\n action = \"log\"\n expression = v.e\n}]", "?"},
      {"a loop that makes a map",
       "tags = {for k, v in var.r :\n k => v}\nrules { expression = \"a\" }", "a"},
      {"a dynamic block keeps its place",
       "dynamic \"rules\" {\n for_each = x\n content {\n action = \"log\"\n expression = \"a\"\n "
       "}\n}\n"
       "rules { expression = \"b\" }",
       "a | b"},
  };
  for (const Row& row : rows) {
    CAPTURE(row.why);
    CHECK(expressions_in_terraform(ruleset_resource(row.body)) == row.found);
  }
}

TEST_CASE("provider 4's lists of one block and its unset values become the API's shape") {
  const TerraformResources resources = read_terraform_json(document::parse_json(R"({
    "terraform_version": "1.9.0", "values": {"root_module": {"resources": [{"type": "cloudflare_ruleset",
    "values": {"phase": "p", "zone_id": "z", "rules": [{"action": "skip", "expression": "ssl", "ref": "",
      "ratelimit": [], "logging": [{"enabled": true}],
      "action_parameters": [{"id": null, "cache": false, "rules": {"r": "a, b"}}]}]}}]}}})"));
  REQUIRE(resources.rulesets.size() == 1);
  CHECK(to_json(resources.rulesets[0]) ==
        R"({"phase":"p","rules":[{"action":"skip","expression":"ssl","logging":{"enabled":true},)"
        R"("action_parameters":{"rules":{"r":["a","b"]}}}]})");
}

TEST_CASE("Terraform source that is cut is refused, and a mutated one is read or refused") {
  const std::string source = ruleset_resource(
      "rules = [{ expression = \"a${f(\"b\")}\", ratelimit = { counting_expression = "
      "<<E\nssl\nE\n}}]");
  for (std::size_t size = source.find("ruleset"); size < source.size() - 1; ++size)
    CHECK_THROWS_AS(read_terraform_source(source.substr(0, size), "f"), document::ParseError);
  std::size_t refused = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    try {
      expressions_in_terraform(testing::mutated(source, seed));
    } catch (const document::ParseError&) {
      ++refused;
    }
  }
  CHECK(refused > 100);
}

}  // namespace
}  // namespace edgeutils::rules
