#include "common/rules/write.h"

#include "common/base/json_writer.h"
#include "common/expr/print.h"

namespace edgeutils::rules {
namespace {

void write_match(JsonWriter& json, const Match& match) {
  json.value(match.filter ? "filter" : "expression");
  json.value(match.expression ? expr::print(*match.expression) : match.text);
}

}  // namespace

document::Value rule_document(std::string_view id, std::string_view action,
                              std::string_view expression, std::string_view description) {
  document::Value rule;
  rule.set("id", document::Value::string(id));
  rule.set("action", document::Value::string(action));
  if (!description.empty()) rule.set("description", document::Value::string(description));
  rule.set("expression", document::Value::string(expression));
  return rule;
}

document::Value ruleset_document(std::string_view name, std::vector<document::Value> rules) {
  document::Value ruleset;
  ruleset.set("name", document::Value::string(name));
  ruleset.set("rules", document::Value::array(rules));
  return ruleset;
}

std::string identity_of(const Rule& rule) {
  JsonWriter json;
  json.begin_array().value(rule.id).value(rule.action_name);
  write_match(json, rule.match);
  if (const auto& limit = rule.ratelimit) {
    json.value(limit->period.count()).value(limit->requests_per_period);
    json.value(limit->mitigation_timeout.count());
    for (const expr::Node& node : limit->characteristics) json.value(expr::print(node));
    if (limit->counting) write_match(json, *limit->counting);
  }
  return json.end_array().text();
}

}  // namespace edgeutils::rules
