#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"

// What users may call things, and how large those may be. Each check throws Error at `where`.
namespace edgeutils::qsreplay {

// UTF-8 without control characters, so that a key is always one line.
[[nodiscard]] bool is_key(std::string_view key);
void check_key(std::string_view key, const Location& where);
void check_prefix(std::string_view prefix, const Location& where);  // A key, or empty.
void check_size(std::string_view what, std::size_t size, std::size_t limit, const Location& where);
// The KEY of `log` and `rollback`: none means every key, and one that ends in / those below it.
[[nodiscard]] inline bool selects_many(std::string_view wanted) {
  return wanted.empty() || wanted.ends_with('/');
}
[[nodiscard]] inline bool selects(std::string_view wanted, std::string_view key) {
  return selects_many(wanted) ? key.starts_with(wanted) : key == wanted;
}

// Whether a replica made with --only for these prefixes keeps `key`. With no prefix it keeps all.
[[nodiscard]] bool is_kept(const std::vector<std::string>& only, std::string_view key);
// Whether it keeps any key that starts with `prefix`.
[[nodiscard]] bool keeps_any(const std::vector<std::string>& only, std::string_view prefix);

// For cohorts and streams.
void check_name(std::string_view name, const Location& where);

}  // namespace edgeutils::qsreplay
