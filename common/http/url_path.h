#pragma once

#include <string>
#include <string_view>

namespace edgeutils::http {

// A request's path as rules see it, by the steps of Cloudflare's "How URL normalization works":
// backslashes become slashes, runs of slashes merge, escapes of letters, digits and -._~ are
// decoded, other escapes get capital digits, bytes that a URL may not hold are escaped, and "." and
// ".." segments are resolved. %2F stays. Normalising twice changes nothing more.
//
// Gives `path` itself if it needs no change, which is quick, and otherwise a view of `storage`.
std::string_view normalized_path(std::string_view path, std::string& storage);
std::string normalized_path(std::string_view path);

}  // namespace edgeutils::http
