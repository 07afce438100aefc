#include "tools/rulecheck/schema/uri.h"

#include <fmt/core.h>
#include <uriparser/Uri.h>

namespace edgeutils::rulecheck {
namespace {

// It points into the text that it was parsed from.
class ParsedUri {
 public:
  explicit ParsedUri(std::string_view text) {
    if (text.empty()) text = "";
    valid_ = uriParseSingleUriExA(&uri_, text.begin(), text.end(), nullptr) == URI_SUCCESS;
  }
  ParsedUri(const ParsedUri& base, const ParsedUri& reference) {
    valid_ = base.valid_ && reference.valid_ &&
             uriAddBaseUriA(&uri_, &reference.uri_, &base.uri_) == URI_SUCCESS;
  }
  ParsedUri(const ParsedUri&) = delete;
  ParsedUri& operator=(const ParsedUri&) = delete;
  ~ParsedUri() {
    if (valid_) uriFreeUriMembersA(&uri_);
  }

  [[nodiscard]] bool is_valid() const { return valid_; }
  [[nodiscard]] bool has_scheme() const { return valid_ && uri_.scheme.first != nullptr; }
  [[nodiscard]] std::string text() const {
    int length = 0;
    uriToStringCharsRequiredA(&uri_, &length);
    std::string text(length, '\0');
    uriToStringA(text.data(), &uri_, length + 1, nullptr);
    return text;
  }

 private:
  UriUriA uri_{};
  bool valid_;
};

std::string with_forbidden_escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const bool forbidden =
        c <= ' ' || c > '~' || std::string_view("\"<>\\^`{|}").find(c) != std::string_view::npos;
    escaped += forbidden ? fmt::format("%{:02X}", static_cast<unsigned char>(c)) : std::string{c};
  }
  return escaped;
}

}  // namespace

std::string resolve_uri(std::string_view base, std::string_view reference) {
  const std::string escaped = with_forbidden_escaped(reference);
  const ParsedUri from(base);
  const ParsedUri relative(escaped);
  const ParsedUri resolved(from, relative);
  return resolved.is_valid() ? resolved.text() : escaped;
}

std::string file_uri(const std::string& absolute_path) {
  std::string uri(std::string_view("file://").size() + 3 * absolute_path.size(), '\0');
  uriUnixFilenameToUriStringA(absolute_path.c_str(), uri.data());
  return uri.substr(0, uri.find('\0'));
}

bool is_uri_reference(std::string_view text) { return ParsedUri(text).is_valid(); }
bool is_absolute_uri(std::string_view text) { return ParsedUri(text).has_scheme(); }

}  // namespace edgeutils::rulecheck
