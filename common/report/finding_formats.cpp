#include "common/report/finding_formats.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/io/diagnostics.h"
#include "common/report/style.h"

namespace edgeutils {
namespace {

std::string_view severity_name(Severity severity) {
  if (severity == Severity::error) return "error";
  return severity == Severity::warning ? "warning" : "note";
}

Style severity_style(Severity severity) {
  if (severity == Severity::error) return Style::red;
  return severity == Severity::warning ? Style::yellow : Style::cyan;
}

std::string placed_text(const Location& where, Severity severity, const std::string& message,
                        const Excerpt& excerpt, int fd) {
  const std::string place = printable(to_string(where));
  return fmt::format("{}: {}{}: {}\n{}", program_name(),
                     place.empty() ? "" : styled(place, Style::bold, fd) + ": ",
                     styled(severity_name(severity), severity_style(severity), fd),
                     printable(message), excerpt.line.empty() ? "" : render(excerpt));
}

// For formats that have one field for all there is to say.
std::string full_message(const Finding& finding) {
  std::string message = printable(finding.message);
  for (const std::string& detail : finding.details) message += '\n' + printable(detail);
  if (!finding.hint.empty()) message += "\nhint: " + printable(finding.hint);
  return message;
}

void write_json_place(JsonWriter& json, const Location& where) {
  json.member("file", where.file);
  if (where.line != 0) json.member("line", where.line);
  if (where.column != 0) json.member("column", where.column);
}

std::string percent_encoded(std::string_view text, bool (*needs_it)(char)) {
  std::string encoded;
  for (const char c : text) {
    encoded += needs_it(c) ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string{c};
  }
  return encoded;
}

bool special_in_github_message(char c) { return c == '%' || c == '\r' || c == '\n'; }
bool special_in_github_property(char c) {
  return special_in_github_message(c) || c == ':' || c == ',';
}
bool special_in_uri(char c) {
  return !is_alnum(c) && std::string_view("/-._~").find(c) == std::string_view::npos;
}

std::string_view repository_path(std::string_view file) {
  return file.starts_with("./") ? file.substr(2) : file;
}

void write_sarif_text(JsonWriter& json, std::string_view key, std::string_view text) {
  json.key(key).begin_object().member("text", text).end_object();
}

void write_sarif_place(JsonWriter& json, const Location& where) {
  const std::string path = percent_encoded(repository_path(where.file), special_in_uri);
  json.key("physicalLocation").begin_object().key("artifactLocation").begin_object();
  json.member("uri", path.starts_with('/') ? "file://" + path : path).end_object();
  json.key("region").begin_object().member("startLine", std::max<std::size_t>(where.line, 1));
  if (where.column != 0) json.member("startColumn", where.column);
  json.end_object().end_object();
}

void write_sarif_result(JsonWriter& json, const Finding& finding) {
  json.begin_object().member("ruleId", finding.id).member("level", severity_name(finding.severity));
  write_sarif_text(json, "message", full_message(finding));
  json.key("locations").begin_array().begin_object();
  write_sarif_place(json, finding.where);
  json.end_object().end_array().key("relatedLocations").begin_array();
  for (std::size_t i = 0; i < finding.related.size(); ++i) {
    json.begin_object().member("id", i);
    write_sarif_place(json, finding.related[i].where);
    write_sarif_text(json, "message", finding.related[i].message);
    json.end_object();
  }
  json.end_array().end_object();
}

}  // namespace

std::string finding_as_text(const Finding& finding, int fd) {
  std::string text = placed_text(finding.where, finding.severity,
                                 finding.message + " [" + finding.id + "]", finding.excerpt, fd);
  for (const std::string& detail : finding.details) text += "  " + printable(detail) + '\n';
  if (!finding.hint.empty()) text += "  hint: " + printable(finding.hint) + '\n';
  for (const RelatedPlace& place : finding.related) {
    text += placed_text(place.where, Severity::note, place.message, place.excerpt, fd);
  }
  return text;
}

std::string finding_as_json(const Finding& finding) {
  JsonWriter json;
  json.begin_object().member("id", finding.id).member("severity", severity_name(finding.severity));
  write_json_place(json, finding.where);
  json.member("message", finding.message);
  if (!finding.hint.empty()) json.member("hint", finding.hint);
  if (!finding.details.empty()) {
    json.key("details").begin_array();
    for (const std::string& detail : finding.details) json.value(detail);
    json.end_array();
  }
  if (!finding.related.empty()) {
    json.key("related").begin_array();
    for (const RelatedPlace& place : finding.related) {
      write_json_place(json.begin_object(), place.where);
      json.member("message", place.message).end_object();
    }
    json.end_array();
  }
  return json.end_object().text();
}

std::string finding_as_github(const Finding& finding) {
  const Location& where = finding.where;
  std::string command = fmt::format(
      "::{} file={}",
      finding.severity == Severity::note ? "notice" : severity_name(finding.severity),
      percent_encoded(printable(repository_path(where.file)), special_in_github_property));
  if (where.line != 0) command += fmt::format(",line={}", where.line);
  if (where.column != 0) command += fmt::format(",col={}", where.column);
  std::string message = full_message(finding);
  for (const RelatedPlace& place : finding.related) {
    message += '\n' + printable(to_string(place.where) + ": " + place.message);
  }
  return fmt::format("{},title={}::{}", command,
                     percent_encoded(finding.id, special_in_github_property),
                     percent_encoded(message, special_in_github_message));
}

std::string findings_as_sarif(const std::vector<Finding>& findings) {
  std::vector<std::string_view> ids;
  for (const Finding& finding : findings) {
    if (std::find(ids.begin(), ids.end(), finding.id) == ids.end()) ids.emplace_back(finding.id);
  }
  JsonWriter json;
  json.begin_object().member("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
  json.member("version", "2.1.0").key("runs").begin_array().begin_object();
  json.key("tool").begin_object().key("driver").begin_object().member("name", program_name());
  json.key("rules").begin_array();
  for (const std::string_view id : ids) json.begin_object().member("id", id).end_object();
  json.end_array().end_object().end_object();
  json.member("columnKind", "unicodeCodePoints").key("results").begin_array();
  for (const Finding& finding : findings) write_sarif_result(json, finding);
  return json.end_array().end_object().end_array().end_object().text();
}

}  // namespace edgeutils
