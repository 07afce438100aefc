#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/http/json_log.h"
#include "common/http/layout.h"
#include "common/http/request.h"
#include "common/io/line_reader.h"

namespace edgeutils::http {

// Turns the lines of one access log into requests.
class LineParser {
 public:
  // `log_format` is nginx's, as a string or as the whole directive. If it is empty, each line may
  // be in the common or combined format (also led by a virtual host, or followed by more), or JSON.
  explicit LineParser(std::string_view log_format = {});

  LineKind parse(std::string_view line);
  [[nodiscard]] const Request& request() const { return builder_.request(); }
  [[nodiscard]] const Coverage& coverage() const { return builder_.coverage(); }

 private:
  LineKind parse_as(std::size_t layout, std::string_view line);

  bool given_;
  std::vector<Layout> layouts_;
  std::optional<std::size_t> current_;
  JsonLog json_;
  RequestBuilder builder_;
};

// Whether `start`, the first few KiB of an input, holds a request in a format that needs no
// log_format.
bool looks_like_access_log(std::string_view start);

struct LogCounts {
  std::uint64_t requests = 0;
  std::uint64_t others = 0;  // See LineKind::other. Blank lines count as nothing.
  std::uint64_t malformed = 0;
};

//   LogReader log(input, log_format);
//   while (const Request* request = log.next()) ...
//   log.finish();
class LogReader {
 public:
  // So many malformed lines with no request before them are an Error: this is no access log.
  static constexpr std::uint64_t kMaxLeadingMalformed = 1000;

  // `input` must outlive the reader. For `log_format`, see LineParser.
  explicit LogReader(Input& input, std::string_view log_format = {});

  // Valid until the next call of next() or wait(); null at the end.
  const Request* next();
  // Whether next() can answer without blocking, after waiting at most `timeout`.
  bool wait(Duration timeout);
  // Warns of malformed lines, and shows the first. A log without any request is an Error.
  void finish() const;

  [[nodiscard]] const Coverage& coverage() const { return parser_.coverage(); }
  [[nodiscard]] const LogCounts& counts() const { return counts_; }
  [[nodiscard]] std::size_t line_number() const { return lines_.line_number(); }
  [[nodiscard]] Location where() const { return lines_.where(); }
  [[nodiscard]] const Location& first_malformed_at() const { return first_malformed_at_; }

 private:
  void read_line();
  [[noreturn]] void refuse() const;

  LineReader lines_;
  LineParser parser_;
  LogCounts counts_;
  bool pending_ = false;
  bool ended_ = false;
  Location first_malformed_at_;
  std::string first_malformed_;
};

}  // namespace edgeutils::http
