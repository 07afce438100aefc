#include "tools/bucketctl/balance/metrics.h"

#include <fmt/core.h>

#include <cmath>

#include "common/base/text.h"
#include "common/document/parse.h"
#include "tools/bucketctl/rows.h"

namespace edgeutils::bucketctl {
namespace {

constexpr const char* kMetricsHint =
    "give a Prometheus query's JSON, Prometheus text, or lines of NAME VALUE [TIME]";

double parse_reading(std::string_view text, const Location& where) {
  const std::string_view bare = text.substr(text.starts_with('+') ? 1 : 0);
  if (const auto number = to_double(bare.substr(0, bare.size() - (bare.ends_with('%') ? 1 : 0)))) {
    return *number;
  }
  for (const std::string_view word : {"nan", "-nan", "inf", "-inf", "null", "n/a", "-", ""}) {
    if (equal_ignoring_case(bare, word)) return NAN;
  }
  throw Error(where, fmt::format("{} is not a load", quote(text)), kMetricsHint);
}

Sample sample_of_series(const document::Value& series, const std::string& file) {
  Sample sample;
  sample.where = document::where(file, series);
  const document::Value* point = series.find("value");
  if (const auto* range = series.find("values"); range != nullptr && !range->items().empty()) {
    point = &range->items().back();
  }
  const document::Value* labels = series.find("metric");
  if (labels == nullptr || point == nullptr || point->items().size() != 2) {
    throw Error(sample.where, "this is not a series with a value",
                "use a query that gives one number for each server");
  }
  for (const document::Member& label : labels->members()) {
    if (label.name() == "__name__") {
      sample.name = label.value.text();
    } else {
      sample.labels.emplace_back(label.name(), label.value.text());
    }
  }
  sample.time = parse_timestamp(point->items()[0].text(), sample.where);
  sample.value = parse_reading(point->items()[1].text(), sample.where);
  return sample;
}

// The API's reply, or the bare list of series that `promtool query instant -o json` prints.
std::vector<Sample> samples_of_query(std::string_view text, const std::string& file) {
  const document::Value root = document::parse_json(text, {.file = file});
  if (const document::Value* error = root.find("error")) {
    throw Error(file, fmt::format("the query failed: {}", quote(error->text())), "fix the query");
  }
  const document::Value* result = &root;
  for (const std::string_view key : {"data", "result"}) {
    if (const document::Value* inner = result->find(key)) result = inner;
  }
  if (!result->is_array()) throw Error(file, "this JSON is not a query's result", kMetricsHint);
  std::vector<Sample> samples;
  for (const auto& series : result->items()) samples.push_back(sample_of_series(series, file));
  return samples;
}

// Reads from after the '{' and returns what follows the '}'.
std::string_view read_labels(std::string_view text, Sample& sample) {
  while (true) {
    text = trim(text);
    if (text.starts_with(',')) text = trim(text.substr(1));
    if (text.starts_with('}')) return text.substr(1);
    const std::size_t equals = text.find('=');
    std::size_t at = text.find('"');
    if (at == std::string_view::npos || equals > at) break;
    std::string value;
    for (++at; at < text.size() && text[at] != '"'; ++at) {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      value += text[at];
    }
    if (at >= text.size()) break;
    sample.labels.emplace_back(trim(text.substr(0, equals)), std::move(value));
    text.remove_prefix(at + 1);
  }
  throw Error(sample.where, "the labels are malformed or cut short",
              R"(write name{label="value"} 0.5)");
}

// `values` is what follows the name: a value, and perhaps a time.
void read_value_and_time(Sample& sample, const std::vector<std::string_view>& values,
                         std::string_view text) {
  if (values.empty() || values.size() > 2) {
    throw Error(sample.where, "expected a name and a value", kMetricsHint);
  }
  sample.value = parse_reading(values[0], sample.where);
  if (values.size() == 1 || values[1].empty()) return;
  if (values[1].size() < 9 && text.find(',') != std::string_view::npos) {
    throw Error(sample.where,
                fmt::format("'{},{}' is ambiguous", printable(values[0]), printable(values[1])),
                "write numbers with a decimal point and without separators");
  }
  sample.time = parse_timestamp(values[1], sample.where);
}

Sample sample_with_labels(std::string_view line, const Location& where) {
  const std::size_t brace = line.find('{');
  Sample sample;
  sample.where = where;
  sample.name = trim(line.substr(0, brace));
  const std::string_view rest = read_labels(line.substr(brace + 1), sample);
  read_value_and_time(sample, split_fields(rest), rest);
  return sample;
}

Sample sample_of_row(const Row& row) {
  Sample sample;
  sample.where = row.where;
  sample.name = row.fields[0].substr(0, row.fields[0].find_last_not_of(':') + 1);
  read_value_and_time(sample, {row.fields.begin() + 1, row.fields.end()}, row.text);
  return sample;
}

std::vector<Sample> samples_of_lines(std::string_view text, const std::string& file) {
  std::vector<Sample> samples;
  const Rows::Layout layout{{{"server", "name", "host", "hostname", "instance", "node"},
                             {"load", "value", "cpu"},
                             {"time", "timestamp"}},
                            2,
                            "="};
  Rows rows(file, layout, [&](const Row& row) { samples.push_back(sample_of_row(row)); });
  Location where(file);
  for (const std::string_view line : split_lines(text)) {
    ++where.line;
    const bool has_labels = line.find('{') < line.find('#');
    if (has_labels) samples.push_back(sample_with_labels(line, where));
    rows.read(has_labels ? "" : line);
  }
  rows.finish();
  return samples;
}

// A series without a metric's name also starts with a brace, but then comes a label's bare name.
bool is_json_reply(std::string_view text) {
  return text.starts_with('[') || (text.starts_with('{') && trim(text.substr(1)).starts_with('"'));
}

}  // namespace

std::vector<Sample> parse_samples(std::string_view text, const std::string& file) {
  std::vector<Sample> samples =
      is_json_reply(trim(text)) ? samples_of_query(text, file) : samples_of_lines(text, file);
  if (samples.empty()) throw Error(file, "there are no readings", kMetricsHint);
  return samples;
}

}  // namespace edgeutils::bucketctl
