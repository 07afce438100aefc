#include "tools/pipesafe/lint/file_names.h"

#include <algorithm>
#include <string>

#include "common/base/text.h"
#include "tools/pipesafe/lint/words.h"

namespace edgeutils::pipesafe {
namespace {

// A word is a run of letters, in any case.
bool has_word(std::string_view path, std::string_view list) {
  std::string letters = to_lower(path);
  std::replace_if(
      letters.begin(), letters.end(), [](char c) { return !is_alpha(c); }, ' ');
  return any_listed(split_words(letters), list);
}

}  // namespace

bool is_scratch(std::string_view path) {
  const bool is_no_file = path.starts_with("/dev/") || path.ends_with("/null") ||
                          path.starts_with("/proc/") || path.starts_with(">(");
  // "make.out" is a log, but "$out" is as likely to be the script's product.
  return is_no_file || mentions(path, "$$") || mentions(path, "GITHUB_") ||
         path.ends_with(".out") || mentions(to_lower(path), "tmp") ||
         has_word(path,
                  "temp tempfile tempdir mktemp scratch log logs logfile logdir err stdout stderr "
                  "pid pidfile lock lockfile bak");
}

bool is_dated(std::string_view path) {
  return mentions(path, "$") && has_word(path, "date timestamp today now");
}

bool names_configuration(std::string_view path) {
  return has_word(path, "etc conf config conffile configfile cfg");
}

}  // namespace edgeutils::pipesafe
