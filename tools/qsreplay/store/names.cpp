#include "tools/qsreplay/store/names.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/base/units.h"
#include "tools/qsreplay/store/change.h"

namespace edgeutils::qsreplay {

bool is_key(std::string_view key) {
  if (key.empty() || key.size() > kMaxKeySize) return false;
  unsigned all_bits = 0;
  for (const char character : key) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte < 0x20 || byte == 0x7f) return false;
    all_bits |= byte;
  }
  return all_bits < 0x80 || is_utf8(key);
}

void check_key(std::string_view key, const Location& where) {
  if (is_key(key)) return;
  check_size("the key", key.size(), kMaxKeySize, where);
  throw Error(where, key.empty() ? "the key is empty" : quote(key) + " cannot be a key",
              "a key is UTF-8 text without control characters");
}

void check_prefix(std::string_view prefix, const Location& where) {
  if (!prefix.empty()) check_key(prefix, where);
}

void check_size(std::string_view what, std::size_t size, std::size_t limit, const Location& where) {
  if (size <= limit) return;
  throw Error(where, fmt::format("{} is {} bytes long", what, format_integer(size)),
              fmt::format("the limit is {} bytes", format_integer(limit)));
}

bool is_kept(const std::vector<std::string>& only, std::string_view key) {
  return only.empty() || std::any_of(only.begin(), only.end(),
                                     [&](const auto& kept) { return key.starts_with(kept); });
}

bool keeps_any(const std::vector<std::string>& only, std::string_view prefix) {
  return is_kept(only, prefix) || std::any_of(only.begin(), only.end(), [&](const auto& kept) {
           return kept.starts_with(prefix);
         });
}

void check_name(std::string_view name, const Location& where) {
  constexpr std::size_t kLongestName = 64;
  const auto allowed = [](char c) { return is_alnum(c) || c == '-' || c == '_'; };
  if (name.empty() || name.size() > kLongestName ||
      !std::all_of(name.begin(), name.end(), allowed)) {
    throw Error(where, quote(name) + " cannot be a name", "use 1 to 64 letters, digits, - and _");
  }
}

}  // namespace edgeutils::qsreplay
