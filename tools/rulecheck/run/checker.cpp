#include "tools/rulecheck/run/checker.h"

#include <algorithm>

#include "common/io/diagnostics.h"
#include "tools/rulecheck/checks/changes.h"
#include "tools/rulecheck/checks/path_checks.h"
#include "tools/rulecheck/values/cells.h"

namespace edgeutils::rulecheck {
namespace {

// A schema for a table or for JSON Lines may describe one row, or the list of them all.
std::span<const Value> schema_subjects(const Source& source, const Schema& schema) {
  const std::span<const Value> documents = source.documents.items();
  if (documents.empty()) return documents;
  if (source.is_table() && schema.describes_only(document::Type::object))
    return documents[0].items();
  const bool all_lines = source.is_json_lines() && !documents[0].is_array() &&
                         schema.describes_only(document::Type::array);
  return all_lines ? std::span(&source.documents, 1) : documents;
}

void check_schema(const Source& source, const Schema& schema, Findings& findings) {
  const std::size_t most = findings.size() + kMaxFindings;
  for (const Value& subject : schema_subjects(source, schema)) {
    if (findings.size() >= most) return;
    for (Finding& finding : schema.check(subject, source.name, most - findings.size())) {
      findings.push_back(std::move(finding));
    }
  }
}

}  // namespace

const Schema& Checker::schema(const std::string& path, const Checks& checks) {
  options_.assert_formats = checks.assert_formats.value_or(false);
  const auto [entry, is_new] =
      schemas_.try_emplace({path, options_.assert_formats}, path, options_);
  if (is_new) {
    for (const Finding& doubt : entry->second.warnings())
      warn(doubt.where, doubt.message, doubt.hint);
  }
  return entry->second;
}

void Checker::prepare(const Checks& checks) {
  for (const std::string& path : checks.schemas) schema(path, checks);
}

void Checker::match_columns(Source& table, Source* previous, const Checks& checks) {
  std::vector<std::string> wanted = checks.key_names();
  for (const std::string& path : checks.schemas) {
    for (std::string& name : schema(path, checks).key_names()) wanted.push_back(std::move(name));
  }
  if (previous != nullptr && previous->documents.size() == 1) {
    Value& rows = previous->documents.items()[0];
    respell_columns(rows, wanted);
    for (const Value& row : rows.items().first(std::min<std::size_t>(1, rows.items().size()))) {
      for (const document::Member& cell : row.members()) wanted.emplace_back(cell.name());
    }
  }
  if (wanted.empty()) return;
  for (Value& rows : table.documents.items()) respell_columns(rows, wanted);
}

void Checker::check(Source& source, Source* previous, const Checks& checks, Findings& findings) {
  if (!source.is_parsed()) return;
  if (source.is_terraform()) return rulesets_.check(source, previous, findings);
  if (source.is_table()) match_columns(source, previous, checks);
  if (!checks.allow_empty.value_or(false)) {
    check_not_empty(source, findings);
    // Whatever else an empty document lacks would only bury the cause.
    const std::span<const Value> documents = source.documents.items();
    if (std::all_of(documents.begin(), documents.end(), is_empty_document)) return;
  }
  for (const std::string& path : checks.schemas)
    check_schema(source, schema(path, checks), findings);
  check_paths(source, checks, findings);
  if (previous != nullptr) {
    check_changes(*previous, source, checks.max_change.value_or(kDefaultMaxChange), findings);
  }
  rulesets_.check(source, previous, findings);
}

}  // namespace edgeutils::rulecheck
