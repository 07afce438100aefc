#include "tools/regexcost/sources/file_type.h"

#include "common/base/text.h"
#include "common/document/syntax.h"
#include "common/io/path.h"
#include "tools/regexcost/sources/modsecurity.h"
#include "tools/regexcost/sources/nginx.h"

namespace edgeutils::regexcost {
namespace {

using document::Syntax;

std::optional<FileType> type_of_syntax(std::optional<Syntax> syntax) {
  if (syntax == Syntax::json) return FileType::json;
  if (syntax == Syntax::json_lines) return FileType::json_lines;
  if (syntax == Syntax::yaml) return FileType::yaml;
  if (syntax == Syntax::toml) return FileType::toml;
  return std::nullopt;
}

std::optional<FileType> type_of_name(std::string_view path) {
  const std::string extension = extension_of(path);
  if (extension == "regex" || extension == "patterns") return FileType::lines;
  return type_of_syntax(document::syntax_of_path(path));
}

// A pattern may start with '{' or '[' too, but hardly with {" or [{".
bool looks_like_json(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[')) text = trim(text.substr(1));
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

bool mentions(const SourceFile& file, std::string_view word) {
  return file.text.find(word) != std::string::npos;
}

std::optional<FileType> type_of_configuration(const SourceFile& file) {
  const bool nginx = looks_like_nginx(file.text);
  if (nginx && mentions(file, "modsecurity_rules")) return FileType::nginx;
  if (looks_like_modsecurity(file.text)) return FileType::modsecurity;
  return nginx ? std::optional(FileType::nginx) : std::nullopt;
}

}  // namespace

FileType type_of_operand(const SourceFile& file, bool is_document) {
  if (const std::optional<FileType> type = type_of_name(file.name)) return *type;
  if (is_document || looks_like_json(file.text)) {
    return type_of_syntax(document::syntax_of_content(file.text)).value_or(FileType::json);
  }
  // A .conf with nothing that either reader knows has no patterns; it is not a list of them.
  const bool conf = extension_of(file.name) == "conf";
  return type_of_configuration(file).value_or(conf ? FileType::modsecurity : FileType::lines);
}

bool may_hold_patterns(std::string_view path) {
  const std::string extension = extension_of(path);
  return type_of_name(path) || extension.empty() || extension == "conf" || extension == "nginx" ||
         path.find("sites-") != std::string_view::npos;
}

std::optional<FileType> type_in_directory(const SourceFile& file, bool wants_every_document) {
  const std::optional<FileType> type = type_of_name(file.name);
  if (!type) return type_of_configuration(file);
  const bool has_rules = mentions(file, "expression") && mentions(file, "action");
  const bool has_records = type == FileType::json_lines && mentions(file, "\"pattern\"");
  if (type == FileType::lines || wants_every_document || has_rules || has_records) return type;
  return std::nullopt;
}

}  // namespace edgeutils::regexcost
