#include "tools/regexcost/sources/documents.h"

#include <fmt/core.h>

#include "common/base/text.h"
#include "common/document/source_map.h"
#include "common/expr/parse.h"
#include "common/rules/read.h"
#include "tools/regexcost/sources/expression.h"

namespace edgeutils::regexcost {
namespace {

using document::Value;

class DocumentReader {
 public:
  DocumentReader(const SharedFile& file, const Flags& flags, Harvest& harvest)
      : file_(file),
        map_(std::make_shared<document::SourceMap>(file->text)),
        flags_(flags),
        harvest_(harvest) {}

  bool at_path(const Value& root, const document::Path& path) {
    const std::vector<document::Path::Match> matches = path.match(root);
    const std::vector<document::Path> places = path.expand(root);
    for (std::size_t i = 0; i < matches.size(); ++i) {
      const document::Path::Match& match = matches[i];
      const std::string id = places[i].text();
      if (!match.value->is_array()) add_string(*match.value, id, flags_);
      std::size_t index = 0;
      for (const Value& item : match.value->items()) {
        add_string(item, fmt::format("{}.{}", id, index++), flags_);
      }
    }
    return !matches.empty();
  }

  bool records(const Value& root) {
    if (root.find("pattern") != nullptr) {
      record(root);
      return true;
    }
    if (root.items().empty() || root.items()[0].find("pattern") == nullptr) return false;
    for (const Value& item : root.items()) record(item);
    return true;
  }

  void record(const Value& object) {
    const Value* pattern = object.find("pattern");
    if (pattern == nullptr) {
      return fault(object, "this record has no \"pattern\"",
                   R"(write {"id": "...", "pattern": "...", "flags": "i"})");
    }
    std::optional<Flags> flags = flags_;
    if (const Value* letters = object.find("flags"); letters != nullptr && !letters->is_null()) {
      flags = letters->is_string() ? parse_flags(letters->text()) : std::nullopt;
      if (!flags) {
        return fault(*letters, "these are not flags",
                     fmt::format("use a string of the letters {}", kFlagLetters));
      }
    }
    const Value* id = object.find("id");
    add_string(*pattern, id == nullptr ? "" : std::string(id->text()), *flags);
  }

  bool rulesets(const Value& root) {
    const std::vector<const Value*> found = rules::find_rulesets(root);
    for (const Value* ruleset : found) {
      const Value* list = ruleset->find("rules");
      if (list == nullptr) continue;
      std::size_t number = 0;
      for (const Value& rule : list->items()) {
        const Value* name = rule.find("id") != nullptr ? rule.find("id") : rule.find("ref");
        ++number;
        rule_id_ = name == nullptr ? fmt::format("rule-{}", number) : std::string(name->text());
        regexes_in_rule_ = 0;
        require_expression(rule);
        expressions_below(rule);
      }
    }
    return !found.empty();
  }

 private:
  void fault(const Value& value, const std::string& cause, const std::string& hint) {
    harvest_.faults.emplace_back(document::where(file_->name, value), cause, hint);
  }

  // A generator that lost a rule's expression has lost its patterns too.
  void require_expression(const Value& rule) {
    const Value* expression = rule.find("expression");
    const Value* filter = rule.find("filter");
    if (filter != nullptr && !filter->is_null()) return;
    if (expression != nullptr && expression->is_string() && !trim(expression->text()).empty())
      return;
    fault(expression != nullptr ? *expression : rule,
          fmt::format("rule {} has no expression", quote(rule_id_)),
          "check whatever wrote the file; a rule for all traffic has \"true\"");
  }

  // Rate limits and rewrites hold expressions too.
  void expressions_below(const Value& value) {
    for (const Value& item : value.items()) expressions_below(item);
    for (const document::Member& member : value.members()) {
      if (member.name().ends_with("expression") && member.value.is_string()) {
        add_expression(member.value);
      } else {
        expressions_below(member.value);
      }
    }
  }

  void add_expression(const Value& expression) {
    constexpr std::string_view kUnicode = "(?u)";  // How Cloudflare's engine leaves byte mode.
    if (trim(expression.text()).empty()) return;
    try {
      for (const RegexLiteral& literal : regexes_in(std::string(expression.text()))) {
        const std::size_t skipped = literal.text.starts_with(kUnicode) ? kUnicode.size() : 0;
        const std::string id =
            ++regexes_in_rule_ == 1 ? rule_id_ : fmt::format("{}.{}", rule_id_, regexes_in_rule_);
        add(expression, id, {literal.text.substr(skipped), {.utf = skipped > 0}},
            literal.offset + skipped)
            .engine = Engine::re2;
      }
    } catch (const expr::ExpressionError& error) {
      harvest_.faults.emplace_back(
          document::where(file_->name, map_->position_in(expression, error.span().offset)),
          error.cause(), error.hint(), error.excerpt());
    }
  }

  void add_string(const Value& value, const std::string& id, const Flags& flags) {
    if (!value.is_string() && !value.is_number()) {
      return fault(value, fmt::format("expected a pattern, and found {}", describe(value.type())),
                   "a pattern is a string");
    }
    add(value, id, {std::string(value.text()), flags}, 0);
  }

  // The pattern starts at byte `start` of the string `value`.
  Entry& add(const Value& value, const std::string& id, Pattern pattern, std::size_t start) {
    const auto locate = [file = file_, map = map_, value, start](std::size_t offset) {
      return document::where(file->name, map->position_in(value, start + offset));
    };
    const std::string place = fmt::format("{}:{}", file_->name, value.position().line);
    return harvest_.entries.emplace_back(
        Entry{id.empty() ? place : id, std::move(pattern), locate, Engine::pcre2, !id.empty()});
  }

  const SharedFile& file_;
  std::shared_ptr<const document::SourceMap> map_;
  Flags flags_;
  Harvest& harvest_;
  std::string rule_id_;
  int regexes_in_rule_ = 0;
};

}  // namespace

bool read_documents(const SharedFile& file, document::Syntax syntax, std::vector<WantedPath>& paths,
                    const Flags& flags, Harvest& harvest) {
  std::vector<document::ParseError> bad_rows;
  const std::vector<Value> roots =
      document::parse(file->text, syntax, {.file = file->name, .bad_rows = &bad_rows});
  harvest.faults.insert(harvest.faults.end(), bad_rows.begin(), bad_rows.end());
  DocumentReader reader(file, flags, harvest);
  bool found = !bad_rows.empty();
  std::vector<const Value*> strangers;
  for (const Value& root : roots) {
    for (WantedPath& wanted : paths) {
      if (reader.at_path(root, wanted.path)) found = wanted.found = true;
    }
    if (!paths.empty()) continue;
    if (reader.records(root) || reader.rulesets(root)) {
      found = true;
    } else {
      strangers.push_back(&root);
    }
  }
  if (found && syntax == document::Syntax::json_lines) {
    for (const Value* line : strangers) reader.record(*line);  // To say what it lacks.
  }
  return found;
}

}  // namespace edgeutils::regexcost
