#include "common/document/hcl.h"
#include "common/document/json.h"
#include "common/document/path.h"
#include "common/document/source_map.h"
#include "common/document/syntax.h"
#include "common/rules/terraform.h"
#include "tests/fuzz/targets/target.h"
#include "tools/rulecheck/schema/schema.h"

namespace edgeutils::fuzz {
namespace {

using document::Syntax;

// Every value must lead back to the text, as a finding about it would.
void point_at_all(const document::Value& value, const document::SourceMap& map) {
  static_cast<void>(map.excerpt(value.position()));
  static_cast<void>(map.position_in(value, value.text().size() / 2));
  for (const document::Value& item : value.items()) point_at_all(item, map);
  for (const document::Member& member : value.members()) {
    point_at_all(member.key, map);
    point_at_all(member.value, map);
  }
}

void parse_and_write(std::string_view text, Syntax syntax) {
  for (const document::Value& root : document::parse(text, syntax)) {
    point_at_all(root, document::SourceMap(text));
    const std::string json = to_json(root);
    require(accepts([&] { document::parse_json(json); }), "what we write as JSON is JSON");
  }
}

const Registered kJson("json", [](std::string_view text) {
  accepts([&] { parse_and_write(text, Syntax::json_lines); });
  const bool is_json = accepts([&] { parse_and_write(text, Syntax::json); });
  const bool is_jsonc = accepts([&] { parse_and_write(text, Syntax::jsonc); });
  const bool is_json5 = accepts([&] { parse_and_write(text, Syntax::json5); });
  require((is_jsonc || !is_json) && (is_json5 || !is_json), "each dialect takes JSON");
  if (!is_json || !text.starts_with('{')) return;
  const std::string_view cut =
      text.substr(0, std::hash<std::string_view>()(text) % text.rfind('}'));
  require(!accepts([&] { document::parse_json(cut); }), "a cut document is refused");
});

const Registered kToml("toml", [](std::string_view text) { parse_and_write(text, Syntax::toml); });

const Registered kYaml("yaml", [](std::string_view text) { parse_and_write(text, Syntax::yaml); });

const Registered kTable("table", [](std::string_view text) {
  static_cast<void>(document::syntax_of_content(text));
  accepts([&] { parse_and_write(text, Syntax::list); });
  accepts([&] { parse_and_write(text, Syntax::tsv); });
  parse_and_write(text, Syntax::csv);
});

const Registered kTerraform("terraform", [](std::string_view text) {
  accepts([&] { rules::read_terraform_json(document::parse_json(text)); });
  accepts([&] { rules::read_terraform_source(text, "main.tf"); });
  const std::string mapped = document::hcl_for_source_map(text);
  point_at_all(document::parse_hcl(text), document::SourceMap(mapped));
});

// The schema checks itself, and each of its "examples".
const Registered kSchema("schema", [](std::string_view text) {
  const document::Value root = document::parse_json(text);
  const MemoryFile file(text);
  const rulecheck::Schema schema(file.path(), {.assert_formats = true});
  static_cast<void>(schema.check(root, "f", 100));
  for (const document::Path::Match& example : document::Path("examples.*").match(root)) {
    static_cast<void>(schema.check(*example.value, "f", 100));
  }
});

}  // namespace
}  // namespace edgeutils::fuzz
