#include "tools/qsreplay/write/json.h"

#include <simdjson.h>

#include <tuple>

#include "common/base/encoding.h"
#include "common/base/text.h"
#include "common/document/parse.h"

namespace edgeutils::qsreplay {
namespace {

// simdjson is here for `import`: it reads those lines in two fifths of the time of our own parser.
static_assert(LineReader::kPadding >= simdjson::SIMDJSON_PADDING);

[[noreturn]] void throw_bad_line(const LineReader& lines, const std::string& cause) {
  throw Error(lines.where(), cause,
              R"(nothing was imported; each line must be like {"key":"a","value":"b"})");
}

// Read by lines, a whole JSON file would only seem to be cut short.
void refuse_multiline_json(std::string_view line, const LineReader& lines) {
  line = trim(line);
  if (line.starts_with('[')) {
    throw Error(lines.where(), "this is a JSON array, and import reads one object on each line",
                "nothing was imported; convert it with jq -c '.[]', or the output of 'consul kv "
                "export' with jq -c '.[] | {key, value_base64: .value}'");
  }
  if (line.find("}\r{") != std::string_view::npos) {
    throw Error(lines.where(), "the lines of this file end with a lone CR",
                "nothing was imported; convert it with tr '\\r' '\\n'");
  }
  if (line == "{") {
    throw Error(lines.where(), "this object has several lines, and import reads one on each line",
                "nothing was imported; convert it with jq -c .");
  }
}

// The text of the member "value", in a line that is known to be a valid object.
std::string_view raw_value(simdjson::ondemand::parser& parser, std::string_view line) {
  simdjson::ondemand::document object =
      parser.iterate(line.data(), line.size(), line.size() + LineReader::kPadding);
  simdjson::ondemand::value value = object["value"];
  const simdjson::ondemand::json_type type = value.type();
  if (type == simdjson::ondemand::json_type::object) {
    return trim(value.get_object().value().raw_json().value());
  }
  if (type == simdjson::ondemand::json_type::array) {
    return trim(value.get_array().value().raw_json().value());
  }
  return trim(value.raw_json_token());
}

}  // namespace

struct PairParser::State {
  simdjson::dom::parser parser;
  simdjson::ondemand::parser raw_parser;
  std::string decoded;
};

PairParser::PairParser() : state_(std::make_unique<State>()) {}
PairParser::~PairParser() = default;

std::pair<std::string_view, std::string_view> PairParser::parse(std::string_view line,
                                                                const LineReader& lines) {
  simdjson::dom::object object;
  if (const auto error = state_->parser.parse(line.data(), line.size(), false).get(object)) {
    refuse_multiline_json(line, lines);
    // The slower parser names the place and the cause, where it sees the same fault.
    std::ignore = document::parse_json(
        line, {lines.where().file, static_cast<std::uint32_t>(lines.line_number())});
    throw_bad_line(lines, error == simdjson::INCORRECT_TYPE
                              ? "this line is not a JSON object"
                              : std::string("invalid JSON: ") + simdjson::error_message(error));
  }
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;
  for (const auto [name, member] : object) {
    if (name != "key" && name != "value" && name != "value_base64") continue;
    std::optional<std::string_view>& slot = name == "key" ? key : value;
    if (slot) throw_bad_line(lines, name == "key" ? "two keys in a line" : "two values in a line");
    std::string_view text;
    if (member.get(text) != simdjson::SUCCESS) {
      if (name != "value") throw_bad_line(lines, quote(name) + " is not a string");
      if (member.is_null()) throw_bad_line(lines, "'value' is null");
      try {
        text = raw_value(state_->raw_parser, line);
      } catch (const simdjson::simdjson_error&) {
        throw_bad_line(lines, "the name 'value' is written with escapes");
      }
    } else if (name == "value_base64") {
      if (!decode_base64(text, state_->decoded)) throw_bad_line(lines, "invalid base64");
      text = state_->decoded;
    }
    slot = text;
  }
  if (!key || !value) throw_bad_line(lines, key ? "there is no 'value'" : "there is no 'key'");
  return {*key, *value};
}

void write_value(JsonWriter& json, std::optional<std::string_view> value) {
  if (!value) {
    json.key("value").null();
  } else if (simdjson::validate_utf8(value->data(), value->size())) {
    json.member("value", *value);
  } else {
    json.member("value_base64", encode_base64(*value));
  }
}

std::optional<std::string> folded_json(std::string_view text) {
  text = trim(without_bom(text));
  if (text.find('\n') == std::string_view::npos) return std::nullopt;
  simdjson::dom::parser parser;
  if (parser.parse(text.data(), text.size()).error() != simdjson::SUCCESS) return std::nullopt;
  std::string line;
  for (const std::string_view piece : split_lines(text)) line += trim(piece);
  return line;
}

}  // namespace edgeutils::qsreplay
