#include "tools/regexcost/gate/known.h"

#include <algorithm>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/document/stream.h"
#include "common/io/input.h"

namespace edgeutils::regexcost {

KnownFindings::Key KnownFindings::key_of(const Pattern& pattern) {
  return {json_string(pattern.text), to_string(pattern.flags)};
}

KnownFindings KnownFindings::load(const std::string& path) {
  const std::string hint = "write the file with --update-known";
  std::string text;
  try {
    text = read_text(path);
  } catch (const Error& error) {
    throw Error(error.where(), error.cause(), hint);
  }
  const document::Value root = document::parse_json(text, {.file = path});
  document::check_format(root, path);
  const auto member = [&](const document::Value& object, std::string_view name,
                          document::Type type) -> const document::Value& {
    const document::Value* value = object.find(name);
    if (value != nullptr && value->type() == type) return *value;
    throw Error(document::where(path, object),
                "expected " + quote(name) + " to be " + std::string(describe(type)), hint);
  };
  KnownFindings known;
  for (const document::Value& item : member(root, "known", document::Type::array).items()) {
    const auto string = [&](std::string_view name) {
      return std::string(member(item, name, document::Type::string).text());
    };
    const std::optional<Flags> flags = parse_flags(string("flags"));
    const std::optional<Degree> degree = parse_growth(string("growth"));
    if (!flags || !degree)
      throw Error(document::where(path, item), "bad 'flags' or 'growth'", hint);
    Record& record = known.records_[key_of({string("pattern"), *flags})];
    record.degree = *degree;
    for (const document::Value& finding : member(item, "findings", document::Type::array).items()) {
      record.findings.emplace(finding.text());
    }
  }
  return known;
}

bool KnownFindings::accepts(const Entry& entry, const Verdict& verdict, Problem problem) {
  const auto found = records_.find(key_of(entry.pattern));
  if (found == records_.end()) return false;
  Record& record = found->second;
  record.needed = true;
  return record.findings.contains(problem_name(problem)) &&
         verdict.analysis.degree <= record.degree;
}

void KnownFindings::add(const Entry& entry, const Verdict& verdict, Problem problem) {
  Record& record = records_[key_of(entry.pattern)];
  if (record.id.empty()) record.id = entry.named ? entry.id : entry.locate(0).file;
  record.degree = std::max(record.degree, verdict.analysis.degree);
  record.findings.emplace(problem_name(problem));
}

std::size_t KnownFindings::unneeded() const {
  return static_cast<std::size_t>(std::count_if(
      records_.begin(), records_.end(), [](const auto& each) { return !each.second.needed; }));
}

// Sorted, and one record to a line, so that a review shows just what changed.
std::string KnownFindings::to_json() const {
  std::vector<std::string> lines;
  for (const auto& [key, record] : records_) {
    JsonWriter json;
    json.begin_object().member("id", record.id).member("growth", growth_name(record.degree));
    json.key("findings").begin_array();
    for (const std::string& finding : record.findings) json.value(finding);
    json.end_array().member("flags", key.second).key("pattern").raw(key.first).end_object();
    lines.push_back("\n  " + json.text());
  }
  std::sort(lines.begin(), lines.end());
  return R"({"format": 1, "known": [)" + join(lines, ",") + "\n]}\n";
}

}  // namespace edgeutils::regexcost
