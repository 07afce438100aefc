#include "common/rules/terraform.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"

namespace edgeutils::rules {
namespace {

using document::computed_value;
using document::is_computed;
using document::Member;
using Attributes = document::Value;

void remove_members(Attributes& object, const std::function<bool(const Member&)>& unwanted) {
  if (!object.is_object()) return;
  Attributes kept = Attributes::object();
  kept.set_position(object.position());
  for (Member& member : object.members()) {
    if (!unwanted(member)) kept.append(std::move(member));
  }
  object = std::move(kept);
}

// Providers write what is not set as null, as an empty list or as empty text.
void remove_unset(Attributes& value) {
  if (is_computed(value)) return;
  for (Attributes& item : value.items()) remove_unset(item);
  for (Member& member : value.members()) remove_unset(member.value);
  remove_members(value, [](const Member& member) {
    return !member.value.is_object() && member.value.size() == 0 && member.value.text().empty();
  });
}

// A dynamic "NAME" block yields its content any number of times, so NAME gains a computed item.
void expand_dynamic_blocks(Attributes& body) {
  if (is_computed(body)) return;
  for (Attributes& item : body.items()) expand_dynamic_blocks(item);
  for (Member& member : body.members()) expand_dynamic_blocks(member.value);
  if (body.find("dynamic") == nullptr) return;
  const Attributes blocks = *body.find("dynamic");
  remove_members(body, [](const Member& member) { return member.name() == "dynamic"; });
  for (const Attributes& block : blocks.items()) {
    const Attributes* labels = block.find(document::kHclLabels);
    const Attributes* content = block.find("content");
    if (labels == nullptr || labels->items().empty() || content == nullptr) continue;
    const Attributes& name = labels->items()[0];
    if (body.find(name.text()) == nullptr) body.append({name, Attributes::array()});
    Attributes& list = *body.find(name.text());
    list.push_back(computed_value(block.position(), {}, *content));
    std::stable_sort(list.items().begin(), list.items().end(),
                     [](const auto& a, const auto& b) { return a.position() < b.position(); });
  }
}

// Provider 4 writes a nested object as a list of one block.
Attributes* nested_object(Attributes& parent, std::string_view key) {
  Attributes* value = parent.find(key);
  if (value != nullptr && value->items().size() == 1) *value = std::move(value->items()[0]);
  return value == nullptr || is_computed(*value) ? nullptr : value;
}

void replace_in_place(Attributes& value, Attributes replacement) {
  replacement.set_position(value.position());
  value = std::move(replacement);
}

// Terraform converts "60" and "true" to the type that an attribute needs.
void convert_quoted(Attributes* value) {
  if (value != nullptr && value->is_string())
    replace_in_place(*value, Attributes::cell(value->text(), value->quoting()));
}

// A ruleset in a .tf file has no id yet, so it goes by the reference that other rules write for it.
void resolve_ruleset_reference(Attributes& id) {
  const std::vector<std::string_view> parts = split(document::computed_source(id), '.');
  if (parts.size() == 3 && parts[0] == "cloudflare_ruleset" && parts[2] == "id")
    replace_in_place(id, Attributes::string(fmt::format("cloudflare_ruleset.{}", parts[1])));
}

void convert_parameters(Attributes& parameters) {
  remove_members(parameters, [](const Member& member) { return member.value.text() == "false"; });
  nested_object(parameters, "overrides");
  if (Attributes* id = parameters.find("id")) resolve_ruleset_reference(*id);
  Attributes* skipped = nested_object(parameters, "rules");
  for (Member& ruleset : skipped == nullptr ? std::span<Member>() : skipped->members()) {
    if (!ruleset.value.is_string()) continue;
    Attributes ids;  // Provider 4 joins them with commas.
    for (const std::string_view id : split(ruleset.value.text(), ','))
      ids.push_back(Attributes::string(trim(id))).set_position(ruleset.value.position());
    replace_in_place(ruleset.value, std::move(ids));
  }
}

void convert_rule(Attributes& rule) {
  remove_unset(rule);
  convert_quoted(rule.find("enabled"));
  nested_object(rule, "logging");
  nested_object(rule, "exposed_credential_check");
  if (Attributes* parameters = nested_object(rule, "action_parameters"))
    convert_parameters(*parameters);
  if (Attributes* limit = nested_object(rule, "ratelimit")) {
    for (const char* key : {"period", "requests_per_period", "mitigation_timeout"})
      convert_quoted(limit->find(key));
    remove_members(*limit, [](const Member& member) {
      return member.name() == "score_per_period" && member.value.text() == "0";
    });
  }
}

// A rule inside a computed value may not be deployed, so whether it is enabled is computed too.
void add_rules(const Attributes& written, Attributes& rules) {
  if (!is_computed(written)) {
    for (const Attributes& item : written.items()) add_rules(item, rules);
    if (written.is_object()) convert_rule(rules.push_back(written));
    return;
  }
  const std::size_t before = rules.size();
  for (const Attributes& object : document::objects_in_computed(written)) {
    if (object.find("action") == nullptr || object.find("expression") == nullptr) continue;
    add_rules(object, rules);
    rules.items().back().set("enabled", computed_value(written.position()));
  }
  if (rules.size() > before) return;
  Attributes& unknown = rules.push_back(Attributes::object());
  unknown.set_position(written.position());
  for (const char* key : {"action", "expression"})
    unknown.set(key, computed_value(written.position()));
}

// A plan has null for what is not set, and leaves out what is not known until it is applied.
void mark_unknown_in_plan(Attributes& ruleset) {
  const auto mark_if_absent = [](Attributes* object, std::string_view key) {
    if (object != nullptr && object->is_object() && object->find(key) == nullptr)
      object->set(key, computed_value(object->position()));
  };
  mark_if_absent(&ruleset, "rules");
  for (Attributes& rule : ruleset.find("rules")->items()) {
    if (rule.is_null()) replace_in_place(rule, computed_value(rule.position()));
    if (is_computed(rule) || !rule.is_object()) continue;
    for (const char* key : {"action", "expression"}) mark_if_absent(&rule, key);
    for (const char* key : {"period", "requests_per_period", "characteristics"})
      mark_if_absent(nested_object(rule, "ratelimit"), key);
    if (rule.find("action")->text() != "execute") continue;
    mark_if_absent(&rule, "action_parameters");
    mark_if_absent(nested_object(rule, "action_parameters"), "id");
  }
}

bool is_ruleset_resource(std::string_view type, const Attributes& attributes) {
  if (type != "cloudflare_ruleset") return false;
  const Attributes* rules = attributes.find("rules");
  return attributes.find("phase") != nullptr ||
         (rules != nullptr &&
          std::any_of(rules->items().begin(), rules->items().end(),
                      [](const Attributes& rule) { return rule.find("action") != nullptr; }));
}

Attributes as_api_ruleset(const Attributes& attributes) {
  Attributes ruleset = Attributes::object();
  ruleset.set_position(attributes.position());
  for (const char* key : {"id", "name", "phase"}) {
    if (const Member* member = attributes.find_member(key)) ruleset.append(*member);
  }
  Attributes& rules = ruleset.set("rules", Attributes::array());
  if (const Attributes* written = attributes.find("rules")) add_rules(*written, rules);
  return ruleset;
}

void add_module(const Attributes& module, TerraformResources& found) {
  const auto listed = [&](std::string_view key) {
    return module.find(key) != nullptr ? module.find(key)->items() : std::span<const Attributes>();
  };
  for (const Attributes& resource : listed("resources")) {
    const Attributes* type = resource.find("type");
    const Attributes* mode = resource.find("mode");
    const Attributes* values = resource.find("values");
    if (type == nullptr || values == nullptr || !type->text().starts_with("cloudflare_")) continue;
    Attributes attributes = *values;
    if (is_ruleset_resource(type->text(), attributes) && (!mode || mode->text() != "data")) {
      mark_unknown_in_plan(attributes);
      found.rulesets.push_back(as_api_ruleset(attributes));
    } else {
      found.others.push_back(std::move(attributes));
    }
  }
  for (const Attributes& child : listed("child_modules")) add_module(child, found);
}

}  // namespace

TerraformResources read_terraform_source(std::string_view text, const std::string& file) {
  TerraformResources found;
  if (text.find("cloudflare_") == std::string_view::npos) return found;
  Attributes root = document::parse_hcl(text, {file});
  Attributes* resources = root.find("resource");
  for (Attributes& resource : resources == nullptr ? std::span<Attributes>() : resources->items()) {
    const Attributes* labels = resource.find(document::kHclLabels);
    if (labels == nullptr || labels->items().size() != 2) continue;
    const std::string type(labels->items()[0].text());
    const std::string address = fmt::format("{}.{}", type, labels->items()[1].text());
    if (!type.starts_with("cloudflare_")) continue;
    expand_dynamic_blocks(resource);
    if (is_ruleset_resource(type, resource)) {
      found.rulesets.push_back(as_api_ruleset(resource));
      found.rulesets.back().set("id", Attributes::string(address));
    } else {
      found.others.push_back(std::move(resource));
    }
  }
  return found;
}

TerraformResources read_terraform_json(const document::Value& root) {
  TerraformResources found;
  if (root.find("terraform_version") == nullptr) return found;
  for (const char* part : {"values", "planned_values"}) {
    const Attributes* values = root.find(part);
    const Attributes* module = values == nullptr ? nullptr : values->find("root_module");
    if (module != nullptr) add_module(*module, found);
  }
  return found;
}

void visit_expressions(const document::Value& value, const ExpressionVisitor& visit,
                       bool are_values) {
  for (const document::Value& item : value.items()) visit_expressions(item, visit, are_values);
  for (const Member& member : value.members()) {
    const bool named = member.name() == "expression" || member.name().ends_with("_expression");
    const bool values = are_values || member.name() == "action_parameters" ||
                        member.name() == "exposed_credential_check";
    const bool is_text = member.value.is_string() && !trim(member.value.text()).empty();
    if (named && (is_text || is_computed(member.value))) {
      visit(member.value, values);
    } else {
      visit_expressions(member.value, visit, values);
    }
  }
}

}  // namespace edgeutils::rules
