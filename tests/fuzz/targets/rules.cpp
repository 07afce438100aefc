#include "common/document/stream.h"
#include "common/expr/parse.h"
#include "common/expr/print.h"
#include "common/expr/rust_regex.h"
#include "common/rules/fields.h"
#include "common/rules/lists.h"
#include "common/rules/read.h"
#include "tests/fuzz/targets/target.h"
#include "tools/regexcost/syntax/parse.h"
#include "tools/rulecheck/schema/pattern.h"

namespace edgeutils::fuzz {
namespace {

const Registered kExpression("expression", [](std::string_view text) {
  const std::string printed = expr::print(expr::parse(text, rules::scheme()));
  std::string again;
  accepts([&] { again = expr::print(expr::parse(printed, rules::scheme())); });
  require(again == printed, "a printed expression reads back the same");
});

const Registered kRuleset("ruleset", [](std::string_view text) {
  const MemoryFile file(text);
  for (const document::Document& each : document::read_latest_documents(file.path())) {
    rules::read_ruleset(each);
  }
});

const Registered kList("list",
                       [](std::string_view text) { rules::read_list(MemoryFile(text).path()); });

// The syntaxes of PCRE2, Rust and ECMA-262.
const Registered kRegex("regex", [](std::string_view text) {
  regexcost::parse({std::string(text), {}});
  regexcost::parse({std::string(text), {.caseless = true, .extended = true, .utf = true}});
  expr::read_rust_regex(text);
  rulecheck::is_valid_pattern(text);
});

}  // namespace
}  // namespace edgeutils::fuzz
