#include "tools/rulecheck/checks/schema_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "tools/rulecheck/schema/meta_schemas.h"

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

void apply_schema(const Schema& schema, std::span<const Value> subjects, const std::string& file,
                  std::size_t most, Findings& findings) {
  for (const Value& subject : subjects) {
    if (findings.size() >= most) return;
    for (Finding& finding : schema.check(subject, file, most - findings.size()))
      findings.push_back(std::move(finding));
  }
}

// A file that names a draft is itself a schema, and nobody expects that to be checked.
bool names_a_schema(const Source& source) {
  const std::vector<FoundSchema> named = schemas_named_by(source);
  return std::any_of(named.begin(), named.end(), [](const FoundSchema& one) {
    return !one.address.empty() &&
           !draft_of_meta_schema(one.address.substr(0, one.address.find('#')));
  });
}

}  // namespace

SchemaChecker::Compiled& SchemaChecker::compiled(const std::string& address, const Checks& checks) {
  options_.assert_formats = checks.assert_formats.value_or(false);
  const auto [entry, is_new] = schemas_.try_emplace({address, options_.assert_formats});
  try {
    if (is_new) entry->second.schema.emplace(address, options_);
  } catch (const MissingSchemas& error) {
    missing_.insert(error.uris().begin(), error.uris().end());
    entry->second.failure = std::current_exception();
  } catch (const Error&) {
    entry->second.failure = std::current_exception();
  }
  if (entry->second.failure) std::rethrow_exception(entry->second.failure);
  return entry->second;
}

const Schema& SchemaChecker::given(const std::string& path, const Checks& checks) {
  Compiled& entry = compiled(path, checks);
  if (!std::exchange(entry.has_warned, true)) {
    for (const Finding& doubt : entry.schema->warnings())
      warn(doubt.where, doubt.message, doubt.hint);
  }
  return *entry.schema;
}

const Schema* SchemaChecker::usable(const FoundSchema& found, const Checks& checks) {
  try {
    if (!unapplied_.contains(found.address)) return &*compiled(found.address, checks).schema;
  } catch (const MissingSchemas& error) {
    const std::string& uri = error.uris().front();
    unapplied_[found.address] = {
        found.where,
        fmt::format("{} has no local copy", found.address.starts_with(uri) ? "it" : uri),
        "save one for --schema-dir; --missing-schemas lists what to download"};
  } catch (const Error& error) {
    const bool is_whole_file = error.where() == Location(found.address);
    unapplied_[found.address] = {
        found.where, (is_whole_file ? "" : to_string(error.where()) + ": ") + error.cause(),
        error.hint()};
  }
  unapplied_[found.address].files.insert(found.where.file);
  return nullptr;
}

void SchemaChecker::check(const Source& source, const Checks& checks, Findings& findings) {
  for (const std::string& path : checks.schemas) {
    const Schema& schema = given(path, checks);
    apply_schema(schema, schema_subjects(source, schema), source.name,
                 findings.size() + kMaxFindings, findings);
  }
  if (!checks.schemas.empty()) return;
  if (!checks.find_schemas && names_a_schema(source)) passed_over_.insert(source.name);
  if (!checks.find_schemas.value_or(false)) return;
  const std::size_t most = findings.size() + kMaxFindings;
  for (const FoundSchema& found : finder_.find(source)) {
    const Schema* schema = usable(found, checks);
    if (schema == nullptr) continue;
    Findings faults;
    apply_schema(*schema, {found.document, 1}, source.name, most - std::min(most, findings.size()),
                 faults);
    // Many schemas allow no other keys, and forget the one that points to them.
    const document::Member* pointer = found.document->find_member("$schema");
    for (Finding& fault : faults) {
      const bool is_pointer = pointer != nullptr && fault.where == source.where(pointer->key) &&
                              fault.message == "the key '$schema' is not allowed";
      if (!is_pointer) findings.push_back(std::move(fault));
    }
  }
}

Findings SchemaChecker::unapplied() const {
  Findings findings;
  for (const auto& [address, one] : unapplied_) {
    findings.push_back(
        {.id = "schema-not-applied",
         .severity = Severity::warning,
         .where = one.where,
         .message = fmt::format("the schema {} was not applied: {}", address, one.cause),
         .hint = one.hint});
    if (one.files.size() > 1)
      findings.back().details.push_back("nor was it to " +
                                        plural(one.files.size() - 1, "other file"));
  }
  return findings;
}

}  // namespace edgeutils::rulecheck
