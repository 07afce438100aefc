#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/http/line_parser.h"

namespace edgeutils::cmsketch {

struct PrefixLengths {
  int v4 = 32;
  int v6 = 128;
};

// How a line becomes a key, a weight and a time. An empty string is an option not given.
struct KeyOptions {
  [[nodiscard]] bool has_times() const { return !time.empty() || (window && !log_fields.empty()); }

  // Whether a line can be taken apart without knowing those before it.
  [[nodiscard]] bool has_independent_lines() const;

  std::string fields;
  std::string delimiter;
  bool csv = false;
  bool header = false;
  std::string regex;
  std::string paths;
  std::string log_fields;
  http::LogOptions log;
  std::optional<PrefixLengths> prefix;
  std::string weight;
  std::string time;
  std::optional<Duration> window;  // Of a rate. A time in coarser steps than this is of no use.
  bool address_only = false;       // A key of several pieces is an Error.
};

PrefixLengths parse_prefix_lengths(std::string_view text, const Location& where);
std::string parse_delimiter(std::string_view text, const Location& where);

// The options that choose the key, as they would be typed: "-f 1 --prefix 24,48".
std::string describe_key(const KeyOptions& options);

// Appends the prefix that holds the address in `text`. False if it is no address.
bool append_prefix(std::string& key, std::string_view text, PrefixLengths lengths);

}  // namespace edgeutils::cmsketch
