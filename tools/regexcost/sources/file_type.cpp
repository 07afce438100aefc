#include "tools/regexcost/sources/file_type.h"

#include <re2/re2.h>

#include "common/base/text.h"
#include "common/document/syntax.h"
#include "common/io/path.h"
#include "common/rules/terraform.h"
#include "tools/regexcost/sources/fail2ban.h"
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
  if (rules::is_terraform_source(path)) return FileType::terraform;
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

bool matches(std::string_view text, const RE2& pattern) {
  return RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), pattern);
}

bool is_script(const SourceFile& file) {
  return file.text.starts_with("#!/") || file.text.starts_with("#! /") ||
         trim(file.text).starts_with("<?php");
}

std::optional<FileType> type_of_configuration(const SourceFile& file) {
  if (is_script(file)) return std::nullopt;
  const bool nginx = looks_like_nginx(file.text);
  if (nginx && mentions(file, "modsecurity_rules")) return FileType::nginx;
  if (looks_like_modsecurity(file.text)) return FileType::modsecurity;
  if (looks_like_fail2ban(file.text)) return FileType::fail2ban;
  return nginx ? std::optional(FileType::nginx) : std::nullopt;
}

// A part of a configuration need not have any of the directives that show its kind.
std::optional<FileType> type_of_fragment(const SourceFile& file) {
  static const RE2 kModSecurityDirective(R"((?m)^\s*Sec[A-Z]\w+ )", RE2::Latin1);
  if (matches(file.text, kModSecurityDirective)) return FileType::modsecurity;
  return parses_as_nginx(file.text) ? std::optional(FileType::nginx) : std::nullopt;
}

// Prose and source code may have a line like nginx's anywhere, but hardly as their first.
bool starts_with_directive(const SourceFile& file) {
  static const RE2 kFirstLine(R"(^(\s*#[^\n]*\n)*\s*[a-z0-9_]+([ \t][^\n]*)?\s*[;{])", RE2::Latin1);
  return matches(file.text, kFirstLine);
}

// fail2ban reads common.conf and the like, and a filter's .local file, along with that filter.
bool is_part_of_a_filter(const std::string& path) {
  const std::string stem = path.substr(0, path.rfind('.'));
  return stem.ends_with("common") ||
         (path.ends_with(".local") && !real_path(stem + ".conf").empty());
}

// Goes by the name and the content together, since a list may have any name.
bool is_other_configuration(const SourceFile& file) {
  static const RE2 kName(
      R"((?i)(\.(cfg|cnf|config|ini|local|vcl|hcl|xml|htaccess|j2|tmpl|tpl|template|lua|py|js|php|rb|pl|go|sh)|Caddyfile)$)",
      RE2::Latin1);
  static const RE2 kSetting(R"((?m)^\s*(<?[A-Za-z_][\w.-]*[ \t]+\S|\[\w+\]\s*$))", RE2::Latin1);
  return is_script(file) || (matches(file.name, kName) && matches(file.text, kSetting));
}

}  // namespace

FileType type_of_operand(const SourceFile& file, bool is_document) {
  if (const std::optional<FileType> type = type_of_name(file.name)) return *type;
  if (is_document || looks_like_json(file.text)) {
    return type_of_syntax(document::syntax_of_content(file.text)).value_or(FileType::json);
  }
  if (file.text.starts_with("apiVersion:") || mentions(file, "\napiVersion:"))
    return FileType::yaml;
  if (const std::optional<FileType> type = type_of_configuration(file)) return *type;
  if (extension_of(file.name) == "conf") {
    if (const std::optional<FileType> type = type_of_fragment(file)) return *type;
  } else if (!is_other_configuration(file)) {
    return FileType::lines;
  }
  throw Error(
      file.name,
      "this is not nginx, ModSecurity or fail2ban configuration, so nothing in it was checked",
      "say what it holds with --type; a list with a pattern on each line is --type lines");
}

bool may_hold_patterns(std::string_view path) {
  const std::string extension = extension_of(path);
  return type_of_name(path) || extension.empty() || extension == "conf" || extension == "nginx" ||
         extension == "local" || path.find("sites-") != std::string_view::npos;
}

std::optional<FileType> type_in_directory(const SourceFile& file) {
  if (const std::optional<FileType> type = type_of_name(file.name)) return type;
  const std::optional<FileType> type = type_of_configuration(file);
  const std::string extension = extension_of(file.name);
  if (type == FileType::fail2ban) return is_part_of_a_filter(file.name) ? std::nullopt : type;
  if (file.name.find("sites-") != std::string::npos) return type;
  if (extension == "local") return std::nullopt;
  if (extension.empty() && type == FileType::nginx && !starts_with_directive(file))
    return std::nullopt;
  return type;
}

bool may_hold_rules(const SourceFile& file, FileType type) {
  return (mentions(file, "expression") && mentions(file, "action")) ||
         (type == FileType::json_lines && mentions(file, "\"pattern\""));
}

}  // namespace edgeutils::regexcost
