#include <string>

#include "common/base/text.h"
#include "common/expr/evaluate.h"
#include "common/http/line_parser.h"
#include "common/rules/request_subject.h"
#include "tools/cmsketch/keys/splitter.h"

namespace edgeutils::cmsketch {
namespace {

const expr::Field& log_field_named(std::string_view name) {
  http::Coverage everything;
  for (std::size_t i = 0; i < http::kFieldCount; ++i) {
    everything.fields.add(static_cast<http::Field>(i));
  }
  std::vector<std::string> names;
  for (const expr::Field& field : rules::scheme().fields()) {
    if (!field.type.is_scalar() || !rules::is_logged(field, everything)) continue;
    if (field.name == name) return field;
    names.emplace_back(field.name);
  }
  throw Error("--log-fields", "an access log has no field " + quote(name), suggest(name, names));
}

// Reads an access log as fpscan and rulecheck do, and gives fields of the rule language.
class LogSplitter : public Splitter {
 public:
  explicit LogSplitter(const KeyOptions& options)
      : parser_(options.log), needs_time_(options.has_times()), weighs_(!options.weight.empty()) {
    if (options.csv || options.header ||
        !(options.fields + options.delimiter + options.paths + options.time).empty()) {
      throw Error("--log-fields", "the log's format says where its fields and times are",
                  "leave out -f, -d, --csv, --header, --path and --time");
    }
    if (!options.weight.empty() && options.weight != "bytes") {
      throw Error("--weight", "in an access log, only the size of the answer can be summed",
                  "write --weight bytes");
    }
    for (const std::string_view name : edgeutils::split(options.log_fields, ',')) {
      fields_.push_back(&log_field_named(trim(name)));
    }
    texts_.resize(fields_.size());
  }

  Split split(std::string_view line, Pieces& pieces) override {
    const std::optional<http::LineKind> kind = parser_.parse(line);
    if (!kind) return Split::no_record();
    if (kind == http::LineKind::other) return Fault::no_request;
    if (kind == http::LineKind::malformed) return Fault::not_access_log;
    const http::Request& request = parser_.request();
    subject_.reset(request);
    pieces.key.clear();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      const expr::Field& field = *fields_[i];
      if (field.type.is(expr::Scalar::address) && !request.client) return Fault::no_client;
      if (!rules::is_logged(field, parser_.coverage())) return Fault::no_field;
      const std::string_view text = text_of(field, request, texts_[i]);
      pieces.key.push_back(text.empty() ? "-" : text);
    }
    if (weighs_ && !request.fields.has(http::Field::bytes)) return Fault::no_field;
    pieces.weight = request[http::Field::bytes].empty() ? "-" : request[http::Field::bytes];
    pieces.parsed_time = request.time;
    return needs_time_ && !request.time ? Split(Fault::time) : Split::done();
  }

 private:
  std::string_view text_of(const expr::Field& field, const http::Request& request,
                           std::string& storage) {
    // An IPv4 address has one spelling, so the log's own saves printing it.
    const std::string_view client = request[http::Field::client];
    if (field.type.is(expr::Scalar::address) && client.find(':') == std::string_view::npos) {
      return client;
    }
    const expr::Value value = subject_.get(field);
    if (value.missing()) return {};
    if (field.type.is(expr::Scalar::string)) return value.text();
    return storage = expr::to_text(value, field.type.scalar);
  }

  http::LineParser parser_;
  rules::RequestSubject subject_;
  std::vector<const expr::Field*> fields_;
  std::vector<std::string> texts_;
  bool needs_time_;
  bool weighs_;
};

}  // namespace

std::unique_ptr<Splitter> log_splitter(const KeyOptions& options) {
  return std::make_unique<LogSplitter>(options);
}

}  // namespace edgeutils::cmsketch
