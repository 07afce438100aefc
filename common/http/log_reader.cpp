#include "common/http/log_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/io/diagnostics.h"

namespace edgeutils::http {
namespace {

constexpr std::size_t kShownBytes = 400;

// Longest first, since a layout also reads lines that go on after it.
std::vector<Layout> usual_layouts() {
  const std::string common = R"($remote_addr $ident $user [$time_local] "$request" $status $bytes)";
  const std::string combined = common + R"( "$http_referer" "$http_user_agent")";
  const std::string forwarded = combined + R"( "$http_x_forwarded_for")";
  std::vector<Layout> layouts;
  for (const char* lead : {"$host ", ""}) {
    for (const std::string& format : {forwarded, combined, common}) {
      layouts.emplace_back(lead + format, Location());
    }
  }
  return layouts;
}

// Whether a guessed layout has put the right things in its fields.
bool plausible(const Request& request, std::string_view rest) {
  if (request.fields.has(Field::host) && !request.client) return false;
  if (!request.fields.has(Field::user_agent) && rest.starts_with(" \"")) return false;  // Cut.
  return request.time.has_value();
}

// For a layout that is not yet trusted: a third quoted value need not be X-Forwarded-For. Once it
// is known to be, a client must not be able to change the layout by sending nonsense there.
bool convincing(const Request& request, std::string_view rest) {
  const std::string_view hops = request[Field::forwarded_for];
  return plausible(request, rest) && (hops.empty() || to_address(hops.substr(0, hops.find(','))));
}

}  // namespace

LineParser::LineParser(std::string_view log_format)
    : given_(!log_format.empty() && log_format != "combined") {
  if (given_) {
    layouts_.emplace_back(log_format, "--log-format");
  } else {
    layouts_ = usual_layouts();
  }
}

LineKind LineParser::parse_as(std::size_t layout, std::string_view line) {
  const Layout::Check check = current_ == layout ? plausible : convincing;
  const LineKind kind = layouts_[layout].parse(line, builder_, given_ ? nullptr : check);
  if (kind == LineKind::request && current_ != layout) {
    current_ = layout;
    layouts_[layout].cover(builder_);
  }
  return kind;
}

LineKind LineParser::parse(std::string_view line) {
  if (given_) return parse_as(0, line);
  if (trim(line.substr(0, 16)).starts_with('{')) return json_.parse(line, builder_);
  if (current_) {
    const LineKind kind = parse_as(*current_, line);
    if (kind != LineKind::malformed) return kind;
  }
  for (std::size_t layout = 0; layout < layouts_.size(); ++layout) {
    const LineKind kind = parse_as(layout, line);
    if (kind != LineKind::malformed) return kind;
  }
  return LineKind::malformed;
}

bool looks_like_access_log(std::string_view start) {
  LineParser parser;
  const std::vector<std::string_view> lines = split_lines(without_bom(start));
  return std::any_of(lines.begin(), lines.end(), [&](std::string_view line) {
    return parser.parse(line) == LineKind::request;
  });
}

LogReader::LogReader(Input& input, std::string_view log_format)
    : lines_(input), parser_(log_format) {}

const Request* LogReader::next() {
  while (!pending_ && !ended_) read_line();
  const bool found = pending_;
  pending_ = false;
  return found ? &parser_.request() : nullptr;
}

bool LogReader::wait(Duration timeout) {
  if (!pending_ && !ended_ && lines_.wait({})) read_line();
  if (pending_ || ended_) return true;
  const Duration deadline = monotonic_clock() + timeout;
  while (!pending_ && !ended_ && lines_.wait(std::max(Duration(), deadline - monotonic_clock()))) {
    read_line();
    if (monotonic_clock() > deadline) break;
  }
  return pending_ || ended_;
}

void LogReader::read_line() {
  const std::optional<std::string_view> line = lines_.next();
  ended_ = !line;
  if (!line) return;
  if (lines_.line_number() == 1 && !lines_.terminated() &&
      line->find('\r') != std::string_view::npos) {
    throw Error(lines_.where(), "the log is one line, since a CR alone does not end a line",
                "convert it with: tr '\\r' '\\n'");
  }
  const LineKind kind = parser_.parse(*line);
  pending_ = kind == LineKind::request;
  if (kind != LineKind::malformed) {
    ++(pending_ ? counts_.requests : counts_.others);
  } else if (!trim(*line).empty()) {
    if (counts_.malformed++ == 0) {
      first_malformed_at_ = lines_.where();
      first_malformed_ = line->substr(0, kShownBytes);
    }
    if (counts_.requests == 0 && counts_.malformed >= kMaxLeadingMalformed) refuse();
  }
}

void LogReader::refuse() const {
  if (counts_.malformed == 0) {
    throw Error(lines_.where().file, "the log holds no request",
                "give an access log; for JSON with unusual keys, give its --log-format");
  }
  throw Error(first_malformed_at_, "this is not a line of an access log in the expected format",
              "common, combined and JSON logs are recognised; for another, give nginx's "
              "log_format with --log-format",
              {first_malformed_, 0, first_malformed_.size()});
}

void LogReader::finish() const {
  if (counts_.requests == 0) refuse();
  if (counts_.malformed == 0) return;
  warn(first_malformed_at_,
       fmt::format("skipped {}; the first is: {}", plural(counts_.malformed, "malformed line"),
                   first_malformed_));
}

}  // namespace edgeutils::http
