#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/base/json_writer.h"
#include "tools/fpscan/report/finding.h"

namespace edgeutils::fpscan {

enum class Format : std::uint8_t { text, json, html };

// One rule of a ruleset. `unit` is "packet" or "request".
void write_rule(JsonWriter& json, const Finding& finding, const std::string& unit);
// A ruleset document, on one line.
std::string render_ruleset(const Report& report, std::string_view name);
// A table for a terminal.
std::string render_table(const Report& report);
// One page with no script, that loads nothing else.
std::string render_html(const Report& report, std::string_view name);

// In that format, on standard output. With a ruleset, the summary goes to standard error.
void print_report(const Report& report, std::string_view name, Format format);

// "-" for requests, whose size is not known.
std::string bit_rate_text(const Evidence& evidence);
// The share of clients that the rule hits, or "unknown" if none was seen.
std::string collateral_text(const Evidence& evidence);
// "block", "challenge", or "limit to 500/s per ip.dst".
std::string action_text(const Finding& finding);

}  // namespace edgeutils::fpscan
