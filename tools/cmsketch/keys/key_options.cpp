#include "tools/cmsketch/keys/key_options.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/http/client.h"

namespace edgeutils::cmsketch {
namespace {

constexpr int kUsualV6Prefix = 64;

// to_string goes through inet_ntop, which would cost more than all the rest of a line.
void append_v4_prefix(std::string& key, std::uint32_t address, int length) {
  std::array<char, 24> text{};
  address &= static_cast<std::uint32_t>(0xffffffff00000000U >> length);
  char* end = text.data();
  for (int shift = 24; shift >= 0; shift -= 8) {
    end = std::to_chars(end, end + 3, (address >> shift) & 0xffU).ptr;
    *end++ = shift > 0 ? '.' : '/';
  }
  end = length == 32 ? end - 1 : std::to_chars(end, end + 2, length).ptr;
  key.append(text.data(), static_cast<std::size_t>(end - text.data()));
}

}  // namespace

bool KeyOptions::has_independent_lines() const {
  const bool names_columns =
      paths.empty() &&
      (fields + weight + time).find_first_not_of("0123456789-, ") != std::string::npos;
  return !csv && !header && !names_columns && log_fields.empty();
}

PrefixLengths parse_prefix_lengths(std::string_view text, const Location& where) {
  const std::vector<std::string_view> parts = split(text, ',');
  const auto length = [&](std::size_t index) {
    const std::string_view part = trim(parts[index]);
    return to_unsigned(part.substr(part.starts_with('/') ? 1 : 0)).value_or(UINT64_MAX);
  };
  if (parts.size() > 2 || length(0) > 32 || (parts.size() == 2 && length(1) > 128)) {
    throw Error(where, quote(text) + " is not a pair of prefix lengths",
                "give the IPv4 length (0 to 32) and then the IPv6 length (0 to 128), as in 24,48");
  }
  return {static_cast<int>(length(0)),
          parts.size() == 2 ? static_cast<int>(length(1)) : kUsualV6Prefix};
}

std::string parse_delimiter(std::string_view text, const Location& where) {
  if (text.empty()) throw Error(where, "the delimiter is empty", "give one, such as , or '\\t'");
  return text == "\\t" ? "\t" : std::string(text);
}

std::string describe_key(const KeyOptions& options) {
  std::vector<std::string> words;
  const auto add = [&](const std::string& option, const std::string& value) {
    if (!value.empty()) words.push_back(option + ' ' + shell_quote(value));
  };
  if (options.csv) words.emplace_back("--csv");
  add("-d", options.delimiter);
  add("-f", options.fields);
  add("--path", options.paths);
  add("--log-fields", options.log_fields);
  add("--regex", options.regex);
  if (options.prefix) add("--prefix", fmt::format("{},{}", options.prefix->v4, options.prefix->v6));
  return words.empty() ? "whole lines" : join(words, " ");
}

bool append_prefix(std::string& key, std::string_view text, PrefixLengths lengths) {
  const std::optional<IpAddress> address = http::client_address(trim(text));
  if (!address) return false;
  if (address->is_v6) {
    key += to_string(Prefix::of(*address, lengths.v6));
  } else {
    append_v4_prefix(key, address->v4(), lengths.v4);
  }
  return true;
}

}  // namespace edgeutils::cmsketch
