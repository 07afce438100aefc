#include "tools/rulecheck/checks/checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "tools/rulecheck/checks/finding_ids.h"

namespace edgeutils::rulecheck {
namespace {

template <typename T>
void add_all(std::vector<T>& list, const std::vector<T>& later) {
  for (const T& one : later) {
    if (std::find(list.begin(), list.end(), one) == list.end()) list.push_back(one);
  }
}

void add_limits(std::vector<ItemLimit>& limits, const std::vector<ItemLimit>& later) {
  for (const ItemLimit& limit : later) {
    std::erase_if(limits, [&](const ItemLimit& earlier) { return earlier.path == limit.path; });
    limits.push_back(limit);
  }
}

}  // namespace

void Checks::add(const Checks& later) {
  if (later.type) type = later.type;
  if (later.allow_empty) allow_empty = later.allow_empty;
  if (later.assert_formats) assert_formats = later.assert_formats;
  if (later.find_schemas) find_schemas = later.find_schemas;
  if (later.previous_revision) previous_revision = later.previous_revision;
  if (later.max_change) max_change = later.max_change;
  add_all(schemas, later.schemas);
  add_all(required, later.required);
  add_limits(min_items, later.min_items);
  add_limits(max_items, later.max_items);
  add_all(unique, later.unique);
  add_all(references, later.references);
  add_all(formats, later.formats);
  add_all(allowed, later.allowed);
  add_all(silenced, later.silenced);
}

bool Checks::asks_about_content() const {
  return type || !schemas.empty() || !required.empty() || !min_items.empty() ||
         !max_items.empty() || !unique.empty() || !references.empty() || !formats.empty();
}

std::vector<std::string> Checks::key_names() const {
  std::vector<std::string> names;
  const auto add_last_step = [&](const document::Path& path) {
    if (!path.steps().empty()) names.push_back(path.steps().back().key);
  };
  std::for_each(required.begin(), required.end(), add_last_step);
  std::for_each(unique.begin(), unique.end(), add_last_step);
  for (const FormatCheck& check : formats) add_last_step(check.path);
  for (const Reference& reference : references) {
    add_last_step(reference.from);
    add_last_step(reference.to);
  }
  return names;
}

document::Path parse_path(std::string_view text, const Location& where) {
  try {
    return document::Path(text);
  } catch (const Error& error) {
    throw Error(where, error.cause(), error.hint());
  }
}

document::Syntax parse_syntax(std::string_view text, const Location& where) {
  if (const std::optional<document::Syntax> syntax = document::syntax_named(text)) return *syntax;
  throw Error(where, fmt::format("{} is not a type of file", quote(text)),
              suggest(text, document::syntax_names()));
}

std::string parse_finding_id(std::string_view text, const Location& where) {
  const std::vector<std::string_view> ids = split_words(kFindingIds);
  if (std::find(ids.begin(), ids.end(), text) != ids.end()) return std::string(text);
  throw Error(where, fmt::format("{} is not the id of a finding", quote(text)),
              suggest(text, {ids.begin(), ids.end()}));
}

}  // namespace edgeutils::rulecheck
