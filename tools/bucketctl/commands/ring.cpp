#include "tools/bucketctl/commands/ring.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "common/base/json_writer.h"
#include "common/base/text.h"
#include "common/http/log_reader.h"
#include "common/io/output.h"
#include "tools/bucketctl/caches/key_template.h"
#include "tools/bucketctl/caches/upstream.h"

namespace edgeutils::bucketctl {
namespace {

using KeyUser = std::function<void(std::string_view key)>;

void for_each_listed_key(const RingOptions& options, const std::optional<std::string>& path,
                         const KeyUser& use) {
  for (const std::string& key : options.keys) use(key);
  if (!path) return;
  Input input(*path);
  LineReader lines(input, LineReader::LoneCr::refused);
  while (const auto line = lines.next()) {
    if (!line->empty()) use(*line);
  }
}

void for_each_logged_key(const RingOptions& options, const Upstream& upstream, const KeyUser& use) {
  if (options.logs.empty()) return;
  KeyTemplate key(
      options.key_template.value_or(upstream.key.empty() ? "$request_uri" : upstream.key),
      options.key_template ? "--key" : input_name(options.servers));
  for (const std::string& path : options.logs) {
    Input input(path);
    http::LogReader log(input, options.log_format);
    while (const http::Request* request = log.next()) use(key.key_of(*request));
    log.finish();
    if (const auto missing = key.missing_from(log.coverage())) {
      throw Error(input.name(),
                  fmt::format("the key needs {}, which this log does not record", *missing),
                  "write its value into --key, as in --key 'example.com$request_uri'");
    }
  }
}

void print_placement(std::string_view key, std::string_view server, Format format) {
  if (format == Format::json) {
    out::line(JsonWriter()
                  .begin_object()
                  .member("key", key)
                  .member("server", server)
                  .end_object()
                  .text());
  } else if (out::is_terminal()) {
    out::print("{}\t{}\n", printable(key), printable(server));
  } else {
    for (const std::string_view piece : {key, std::string_view("\t"), server}) out::write(piece);
    out::write("\n");
  }
}

// Each pair is before and after the change; without a change the two are the same.
struct RingReport {
  struct Row {
    std::array<double, 2> keys{};
    std::array<std::uint64_t, 2> requests{};
  };

  [[nodiscard]] double of_requests(std::uint64_t count) const {
    return static_cast<double>(count) / static_cast<double>(std::max<std::uint64_t>(requests, 1));
  }

  std::map<std::string_view, Row> rows;
  bool changed = false;
  double keys_moved = 0;
  std::uint64_t requests = 0;
  std::uint64_t requests_moved = 0;
};

void print_ring_json(const RingReport& report) {
  JsonWriter json;
  json.begin_object();
  if (report.changed) json.member("keys_moved", report.keys_moved);
  if (report.requests > 0) json.member("requests", report.requests);
  if (report.requests > 0 && report.changed) {
    json.member("requests_moved", report.of_requests(report.requests_moved));
  }
  json.key("servers").begin_array();
  for (const auto& [server, row] : report.rows) {
    json.begin_object().member("server", server).member("key_share", row.keys[0]);
    if (report.changed) json.member("key_share_after", row.keys[1]);
    if (report.requests > 0) json.member("request_share", report.of_requests(row.requests[0]));
    if (report.requests > 0 && report.changed) {
      json.member("request_share_after", report.of_requests(row.requests[1]));
    }
    json.end_object();
  }
  out::line(json.end_array().end_object().text());
}

void print_ring_text(const RingReport& report) {
  const std::size_t sides = report.changed ? 2 : 1;
  std::vector<Columns::Column> titles{{"SERVER"}};
  for (const char* title : {"KEYS", "REQUESTS"}) {
    titles.push_back({title, Align::right});
    if (report.changed) titles.push_back({"AFTER", Align::right});
    if (report.requests == 0) break;
  }
  Columns columns(titles);
  for (const auto& [server, row] : report.rows) {
    std::vector<std::string> cells{std::string(server)};
    for (std::size_t i = 0; i < sides; ++i) cells.push_back(format_share(row.keys.at(i)));
    for (std::size_t i = 0; i < sides && report.requests > 0; ++i) {
      cells.push_back(format_share(report.of_requests(row.requests.at(i))));
    }
    columns.add_row(std::move(cells));
  }
  out::write(columns.render());
  if (!report.changed) return;
  out::print("\n{} of keys move\n", format_share(report.keys_moved));
  if (report.requests == 0) return;
  out::print("{} of {} move\n", format_share(report.of_requests(report.requests_moved)),
             plural(report.requests, "request"));
}

void report_ring(const RingOptions& options, const Upstream& upstream, const Ring& before) {
  const Upstream next =
      options.change_to ? open_upstream(*options.change_to, options.upstream) : upstream;
  if (!upstream.key.empty() && !next.key.empty() && upstream.key != next.key) {
    throw Error(*options.change_to, "the hash key changes too, which moves keys at random",
                "compare two configurations with the same key");
  }
  const Ring after(next.servers);
  RingReport report;
  report.changed = options.change_to.has_value();
  report.keys_moved = before.share_moved(after);
  for (const auto& [server, share] : before.shares()) report.rows[server].keys[0] = share;
  for (const auto& [server, share] : after.shares()) report.rows[server].keys[1] = share;
  const auto count = [&](std::string_view key) {
    const std::string_view from = before.server_for(key);
    const std::string_view to = after.server_for(key);
    ++report.rows[from].requests[0];
    ++report.rows[to].requests[1];
    ++report.requests;
    if (from != to) ++report.requests_moved;
  };
  for_each_listed_key(options, options.keys_file, count);
  for_each_logged_key(options, upstream, count);
  options.format == Format::json ? print_ring_json(report) : print_ring_text(report);
}

}  // namespace

Exit run_ring(const RingOptions& options) {
  const bool reports = options.shares || options.change_to || !options.logs.empty();
  if (options.logs.empty() && (options.key_template || !options.log_format.empty())) {
    throw Error(
        {}, "--key and --log-format describe an access log, and none was given",
        "add --traffic FILE; a key to place is an operand, as in: bucketctl ring SERVERS /a");
  }
  std::optional<std::string> keys_file = options.keys_file;
  if (!reports && !keys_file && options.keys.empty()) keys_file = "-";
  std::vector<std::string> paths = options.logs;
  paths.insert(paths.end(),
               {options.servers, options.change_to.value_or(""), keys_file.value_or("")});
  require_one_standard_input(paths);
  const Upstream upstream = open_upstream(options.servers, options.upstream);
  const Ring ring(upstream.servers);
  if (reports) {
    report_ring(options, upstream, ring);
  } else {
    for_each_listed_key(options, keys_file, [&](std::string_view key) {
      print_placement(key, ring.server_for(key), options.format);
    });
  }
  return Exit::ok;
}

}  // namespace edgeutils::bucketctl
