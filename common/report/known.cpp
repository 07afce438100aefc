#include "common/report/known.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/document/json.h"
#include "common/document/stream.h"
#include "common/io/atomic_file.h"
#include "common/io/diagnostics.h"
#include "common/io/input.h"

namespace edgeutils {
namespace {

constexpr const char* kRewriteHint = "write the file with --update-known";
constexpr std::string_view kToolIfUnnamed = "regexcost";

const document::Value& required_member(const std::string& path, const document::Value& object,
                                       std::string_view name, document::Type type) {
  const document::Value* value = object.find(name);
  if (value != nullptr && value->type() == type) return *value;
  throw Error(document::where(path, object),
              fmt::format("expected {} to be {}", quote(name), describe(type)), kRewriteHint);
}

// The text as it reads back from JSON, which cannot hold bytes that are not UTF-8.
std::string as_stored(const std::string& text) {
  return is_utf8(text) ? text : std::string(document::parse_json(json_string(text)).text());
}

std::string relative_to_file(const std::string& path, const std::string& file) {
  if (path.empty() || path == "<stdin>") return path;
  const auto full = [](const std::string& name) {
    return std::filesystem::absolute(name).lexically_normal();
  };
  return full(path).lexically_relative(full(file).parent_path());
}

}  // namespace

KnownFindings::KnownFindings(KnownOptions options, GrowthOrder order)
    : options_(std::move(options)), order_(order) {
  if (options_.update && !options_.path) {
    throw Error("--update-known", "there is no file to write", "name one with --known FILE");
  }
  if (options_.path && (!options_.update || access(options_.path->c_str(), F_OK) == 0)) {
    load(*options_.path);
  }
}

void KnownFindings::load(const std::string& path) {
  using document::Type;
  std::string text;
  try {
    text = read_text(path);
  } catch (const Error& error) {
    throw Error(error.where(), error.cause(), kRewriteHint);
  }
  const document::Value root = document::parse_json(text, {.file = path});
  document::check_format(root, path);
  for (const document::Value& item : required_member(path, root, "known", Type::array).items()) {
    Record record;
    for (const document::Value& id : required_member(path, item, "findings", Type::array).items()) {
      record.findings.emplace(id.text());
    }
    const document::Value* tool = item.find("tool");
    if ((tool == nullptr ? kToolIfUnnamed : tool->text()) != program_name()) {
      other_tools_.push_back(document::to_json(item));
      continue;
    }
    std::map<std::string, std::string> identity;
    for (const char* name : {"file", "text", "pattern", "flags"}) {
      if (const document::Value* value = item.find(name)) identity.emplace(name, value->text());
    }
    if (const document::Value* growth = item.find("growth")) record.growth = growth->text();
    if (order_ != nullptr && !order_(record.growth)) {
      throw Error(document::where(path, item), "bad 'growth'", kRewriteHint);
    }
    stored_[identity] = std::move(record);
  }
}

bool KnownFindings::accepts(const Finding& finding) {
  if (!options_.path) return false;
  const std::string_view line = trim(finding.excerpt.line);
  return accepts(finding.id,
                 {.identity = {{"file", relative_to_file(finding.where.file, *options_.path)},
                               {"text", line.empty() ? finding.message : std::string(line)}}});
}

bool KnownFindings::accepts(const std::string& finding_id, const Subject& subject) {
  Subject stored = subject;
  for (auto& [name, value] : stored.identity) value = as_stored(value);
  if (options_.update) {
    record(finding_id, stored);
  } else if (!use_record(finding_id, stored)) {
    return false;
  }
  ++accepted_;
  return true;
}

void KnownFindings::record(const std::string& finding_id, const Subject& subject) {
  Record& record =
      found_.try_emplace(subject.identity, Record{subject.label, subject.growth}).first->second;
  if (!subject.growth.empty()) {
    if (order_(subject.growth) > order_(record.growth)) record.growth = subject.growth;
    record.findings.erase(finding_id);
  }
  record.findings.insert(finding_id);
}

bool KnownFindings::use_record(const std::string& finding_id, const Subject& subject) {
  const auto found = stored_.find(subject.identity);
  if (found == stored_.end()) return false;
  Record& record = found->second;
  record.needed = true;
  const auto listed = record.findings.find(finding_id);
  if (listed == record.findings.end()) return false;
  if (!subject.growth.empty()) return order_(subject.growth) <= order_(record.growth);
  record.findings.erase(listed);
  return true;
}

void KnownFindings::cancel_update() {
  if (!std::exchange(options_.update, false)) return;
  note("the known findings were left as they are, because a file could not be read in full");
  if (!found_.empty()) stored_.clear();  // The run so far did not mark the records that it needed.
}

void KnownFindings::finish() const {
  if (options_.update && options_.path) {
    replace_file(*options_.path, to_json());
    note(fmt::format("wrote {} to {}", plural(found_.size(), "record"), *options_.path));
    return;
  }
  const auto unneeded = std::count_if(stored_.begin(), stored_.end(),
                                      [](const auto& each) { return !each.second.needed; });
  if (unneeded == 0) return;
  note(fmt::format("this run did not need {}; --update-known drops those",
                   plural(unneeded, "known record")));
}

// The records are sorted, one to a line, so that a review shows just what changed.
std::string KnownFindings::to_json() const {
  std::vector<std::string> lines = other_tools_;
  for (const auto& [identity, record] : found_) {
    JsonWriter json;
    json.begin_object();
    if (program_name() != kToolIfUnnamed) json.member("tool", program_name());
    if (!record.label.empty()) json.member("id", record.label);
    if (!record.growth.empty()) json.member("growth", record.growth);
    json.key("findings").begin_array();
    for (const std::string& finding : record.findings) json.value(finding);
    json.end_array();
    for (const auto& [name, value] : identity) json.member(name, value);
    lines.push_back(json.end_object().text());
  }
  std::sort(lines.begin(), lines.end());
  for (std::string& line : lines) line.insert(0, "\n  ");
  return R"({"format": 1, "known": [)" + join(lines, ",") + "\n]}\n";
}

}  // namespace edgeutils
