#include "common/http/url_path.h"

#include <array>
#include <cstdint>

#include "common/base/text.h"

namespace edgeutils::http {
namespace {

// The classes of RFC 3986, section 2.
enum class UrlByte : std::uint8_t { other, unreserved, reserved };

constexpr std::array<UrlByte, 256> kUrlBytes = [] {
  std::array<UrlByte, 256> classes{};
  for (std::size_t byte = 0; byte < 128; ++byte) {
    if (is_alnum(static_cast<char>(byte))) classes[byte] = UrlByte::unreserved;
  }
  for (const unsigned char c : std::string_view("-._~")) classes[c] = UrlByte::unreserved;
  for (const unsigned char c : std::string_view(":/?#[]@!$&'()*+,;=")) {
    classes[c] = UrlByte::reserved;
  }
  return classes;
}();

UrlByte class_of(char c) { return kUrlBytes[static_cast<unsigned char>(c)]; }

bool may_change(std::string_view path) {
  char before = '\0';
  for (const char c : path) {
    if (class_of(c) == UrlByte::other || (before == '/' && (c == '/' || c == '.'))) return true;
    before = c;
  }
  return false;
}

void append_percent_escape(std::string& path, char c) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const auto byte = static_cast<unsigned char>(c);
  path += {'%', kDigits[byte / 16], kDigits[byte % 16]};
}

// Removes the last segment if it is ".", and the one before it too if it is "..".
void resolve_last_segment(std::string& path) {
  if (path.ends_with("/.")) {
    path.pop_back();
  } else if (path.ends_with("/..")) {
    const std::size_t slash = path.size() - 3;
    const std::size_t parent = slash == 0 ? 0 : path.rfind('/', slash - 1);
    path.resize((parent == std::string::npos ? slash : parent) + 1);
  }
}

}  // namespace

std::string_view normalized_path(std::string_view path, std::string& storage) {
  if (!may_change(path)) return path;
  storage.clear();
  for (std::size_t at = 0; at < path.size(); ++at) {
    char c = path[at];
    if (c == '/' || c == '\\') {
      resolve_last_segment(storage);
      if (!storage.ends_with('/')) storage += '/';
      continue;
    }
    const bool escaped = c == '%' && at + 2 < path.size() && hex_value(path[at + 1]) >= 0 &&
                         hex_value(path[at + 2]) >= 0;
    if (escaped) {
      c = static_cast<char>(hex_value(path[at + 1]) * 16 + hex_value(path[at + 2]));
      at += 2;
    }
    if (class_of(c) == UrlByte::unreserved || (class_of(c) == UrlByte::reserved && !escaped)) {
      storage += c;
    } else {
      append_percent_escape(storage, c);
    }
  }
  resolve_last_segment(storage);
  return storage;
}

std::string normalized_path(std::string_view path) {
  std::string storage;
  return std::string(normalized_path(path, storage));
}

}  // namespace edgeutils::http
