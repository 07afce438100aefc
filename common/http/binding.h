#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/http/request.h"

namespace edgeutils::http {

// Where the value of a log's variable or key belongs in a Request.
struct Binding {
  enum class Kind : std::uint8_t {
    ignored,
    field,
    fallback,      // `field`, unless the line has a better source for it.
    request_line,  // "GET /path HTTP/1.1"
    url,           // "https://example.com/path"
    https,         // "on" or nothing
    header,        // `name`, and `field` if it has one.
    cookie,        // `name`
  };

  Kind kind = Kind::ignored;
  std::optional<Field> field;
  std::string name;
};

Binding bind_variable(std::string_view nginx_name);  // Without the "$".
// nginx's variable names, their usual stand-ins, and the names that other servers use.
Binding bind_json_key(std::string_view key);
Binding bind_w3c_field(std::string_view name);  // As in a "#Fields:" line.
std::optional<Field> field_of_header(std::string_view lower_case_name);

}  // namespace edgeutils::http
