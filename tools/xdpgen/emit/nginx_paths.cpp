#include "tools/xdpgen/emit/nginx_paths.h"

#include "common/base/text.h"
#include "common/http/url_path.h"

namespace edgeutils::xdpgen::emit {

bool can_be_in_path(std::string_view text, bool at_start, bool at_end, bool any_case) {
  if (at_start && !text.empty() && text[0] != '/') return true;  // As in "OPTIONS *".
  // One of these finishes any escape that the text may end in the middle of.
  for (const std::string_view after : {"x", "20", "0", "F", "C", "B"}) {
    const std::string path =
        (at_start ? "" : "/x") + std::string(text) + std::string(at_end ? "" : after);
    const std::string normalized = http::normalized_path(path);
    if (any_case ? equal_ignoring_case(normalized, path) : normalized == path) return true;
  }
  return false;
}

std::optional<std::string> as_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at];
      continue;
    }
    if (at + 2 >= text.size() || hex_value(text[at + 1]) < 0 || hex_value(text[at + 2]) < 0) {
      return std::nullopt;
    }
    const std::string plain{
        'x', static_cast<char>(hex_value(text[at + 1]) * 16 + hex_value(text[at + 2]))};
    if (http::normalized_path(plain) == plain) return std::nullopt;
    decoded += plain.back();
    at += 2;
  }
  return decoded;
}

}  // namespace edgeutils::xdpgen::emit
