#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace edgeutils::rulecheck::probe {

// The smallest piece of a request that can be added or taken away.
struct Part {
  enum class Kind : std::uint8_t {
    parameter,
    header,
    cookie,        // In the Cookie header that is open, if any.
    cookie_apart,  // Opens another Cookie header.
  };
  Kind kind = Kind::header;
  std::string name;
  std::string value;
  bool has_value = true;  // This tells `a=` from `a`.

  bool operator==(const Part&) const = default;
};

// No text in it holds a line break, so it is always one request, with no body.
struct ProbeRequest {
  std::string method = "GET";
  std::string path = "/";
  std::string host = "localhost";
  std::vector<Part> parts;

  bool operator==(const ProbeRequest&) const = default;
};

// Long values are runs of this, which printf can write in a few characters.
inline constexpr char kFiller = '0';

[[nodiscard]] std::string to_http(const ProbeRequest& request);
// A shell command that prints to_http(request).
[[nodiscard]] std::string to_printf(const ProbeRequest& request);
// Whether `request` has all of `smaller`'s parts, in order, and its path unless that is "/".
[[nodiscard]] bool includes(const ProbeRequest& request, const ProbeRequest& smaller);

[[nodiscard]] bool is_token(std::string_view text);        // A header's or a cookie's name.
[[nodiscard]] bool is_field_value(std::string_view text);  // No control characters.

}  // namespace edgeutils::rulecheck::probe
