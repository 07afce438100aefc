#include "tools/pipesafe/run/record.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>

#include "common/base/json_writer.h"
#include "common/document/parse.h"
#include "common/io/input.h"

namespace edgeutils::pipesafe {
namespace {

using document::Value;

constexpr std::uint64_t kRecordFormat = 1;
constexpr std::string_view kDamagedHint =
    "remove the file to start this destination's history anew";

void write_event(JsonWriter& json, std::string_view key, const std::optional<Event>& event) {
  if (!event) return;
  json.key(key).begin_object().member("time", format_timestamp(event->time, 3));
  json.member("detail", event->detail).end_object();
}

void write_generation(JsonWriter& json, const Generation& generation) {
  json.begin_object().member("number", generation.number);
  json.member("time", format_timestamp(generation.time, 3)).member("bytes", generation.digest.size);
  json.member("xxh3", fmt::format("{:016x}", generation.digest.hash)).end_object();
}

class RecordReader {
 public:
  explicit RecordReader(std::string path) : path_(std::move(path)) {}

  [[nodiscard]] const Value& field(const Value& object, std::string_view key) const {
    const Value* value = object.find(key);
    if (value == nullptr) fail(object, key);
    return *value;
  }

  [[nodiscard]] std::string text(const Value& object, std::string_view key) const {
    return std::string(field(object, key).text());
  }

  [[nodiscard]] std::uint64_t number(const Value& object, std::string_view key) const {
    const std::optional<std::uint64_t> value = field(object, key).as_unsigned();
    if (!value) fail(object, key);
    return *value;
  }

  [[nodiscard]] Timestamp time(const Value& object) const {
    const std::optional<Timestamp> value = from_iso8601(text(object, "time"));
    if (!value) fail(object, "time");
    return *value;
  }

  [[nodiscard]] std::optional<Event> event(const Value* object) const {
    if (object == nullptr) return std::nullopt;
    return Event{time(*object), text(*object, "detail")};
  }

  [[nodiscard]] Generation generation(const Value& object) const {
    Generation read{number(object, "number"), time(object), {number(object, "bytes")}};
    const std::string_view hex = field(object, "xxh3").text();
    if (std::from_chars(hex.begin(), hex.end(), read.digest.hash, 16).ec != std::errc{}) {
      fail(object, "xxh3");
    }
    return read;
  }

 private:
  [[noreturn]] void fail(const Value& object, std::string_view key) const {
    throw Error(document::where(path_, object), fmt::format("'{}' is missing or invalid", key),
                std::string(kDamagedHint));
  }

  std::string path_;
};

Value parse_record_json(std::string_view json, const std::string& path) {
  try {
    return document::parse_json(json, {.file = path});
  } catch (const Error& error) {
    throw Error(error.where(), error.cause(), std::string(kDamagedHint));
  }
}

}  // namespace

std::string to_json(const Record& record) {
  JsonWriter json;
  json.begin_object().member("format", kRecordFormat).member("name", record.name);
  json.member("file", record.file).member("command", record.command);
  if (record.file_mode) json.member("file_mode", *record.file_mode);
  write_event(json, "success", record.success);
  write_event(json, "failure", record.failure);
  json.member("consecutive_failures", record.consecutive_failures);
  json.member("boot", record.newest_run.boot).member("started", record.newest_run.nanoseconds);
  json.member("unfinished", record.unfinished);
  if (record.current) write_generation(json.key("current"), *record.current);
  json.key("kept").begin_array();
  for (const Generation& generation : record.kept) write_generation(json, generation);
  return json.end_array().end_object().text() + '\n';
}

Record parse_record(std::string_view json, const std::string& path) {
  const Value root = parse_record_json(json, path);
  const RecordReader reader(path);
  if (const std::uint64_t format = reader.number(root, "format"); format > kRecordFormat) {
    throw Error(path, fmt::format("format {} is newer than this pipesafe", format),
                "upgrade pipesafe, or give another --state-dir");
  }
  Record record{.name = reader.text(root, "name"),
                .file = reader.text(root, "file"),
                .command = reader.text(root, "command"),
                .success = reader.event(root.find("success")),
                .failure = reader.event(root.find("failure")),
                .consecutive_failures = reader.number(root, "consecutive_failures"),
                .newest_run = {reader.text(root, "boot"), reader.number(root, "started")},
                .unfinished = reader.field(root, "unfinished").is_true()};
  if (root.find("file_mode") != nullptr) {
    record.file_mode = static_cast<mode_t>(reader.number(root, "file_mode"));
  }
  if (const Value* current = root.find("current")) record.current = reader.generation(*current);
  for (const Value& item : reader.field(root, "kept").items()) {
    record.kept.push_back(reader.generation(item));
  }
  return record;
}

std::optional<Record> read_record(const std::string& directory) {
  const std::string path = directory + "/state.json";
  if (access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  return parse_record(read_bytes(path), path);
}

}  // namespace edgeutils::pipesafe
