#pragma once

#include <string>
#include <string_view>

namespace edgeutils::rulecheck {

// RFC 3986, section 5.2. `base` is absolute. Characters that no URI may hold are escaped first, and
// a reference that is still malformed comes back as it is.
std::string resolve_uri(std::string_view base, std::string_view reference);
std::string file_uri(const std::string& absolute_path);

bool is_uri_reference(std::string_view text);
bool is_absolute_uri(std::string_view text);

}  // namespace edgeutils::rulecheck
