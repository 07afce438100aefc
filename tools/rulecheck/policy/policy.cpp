#include "tools/rulecheck/policy/policy.h"

#include <unistd.h>

#include <algorithm>

#include "common/io/path.h"

namespace edgeutils::rulecheck {
namespace {

bool any_covers(const std::vector<PolicyGlob>& globs, std::string_view path) {
  return !path.empty() && std::any_of(globs.begin(), globs.end(),
                                      [&](const PolicyGlob& one) { return one.glob.covers(path); });
}

}  // namespace

bool Policy::excludes(std::string_view path, bool is_directory) const {
  if (!is_directory) return any_covers(excluded, path);
  return !path.empty() && std::any_of(excluded.begin(), excluded.end(), [&](const PolicyGlob& one) {
    return one.glob.matches(path, true);
  });
}

Checks Policy::checks_for(std::string_view path) const {
  Checks checks;
  for (const PolicyBlock& block : blocks) {
    if (block.files.empty() || any_covers(block.files, path)) checks.add(block.checks);
  }
  return checks;
}

bool Policy::names(std::string_view path) const {
  for (const PolicyBlock& block : blocks) {
    if (block.checks.type && any_covers(block.files, path)) return true;
    for (const PolicyGlob& one : block.files) {
      if (!one.text.ends_with('*') && one.glob.matches(path)) return true;
    }
  }
  return false;
}

std::string real_directory(const std::string& path) {
  const std::string absolute = real_path(path);
  return absolute.ends_with('/') ? absolute : absolute + '/';
}

std::optional<std::string> find_policy() {
  const std::string here = real_path(".");
  std::string path(kPolicyName);
  for (auto levels = std::count(here.begin(), here.end(), '/'); levels >= 0; --levels) {
    if (access(path.c_str(), F_OK) == 0) return path;
    path.insert(0, "../");
  }
  return std::nullopt;
}

}  // namespace edgeutils::rulecheck
