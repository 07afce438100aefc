#include "tools/regexcost/sources/includes.h"

#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <span>

#include "common/base/text.h"
#include "common/io/path.h"

namespace edgeutils::regexcost {
namespace {

constexpr const char* kWildcards = "*?[";

std::string directory_prefix(const std::string& path) {
  return path.substr(0, path.size() - base_name(path).size());
}

// Leaves out devices and pipes, since reading one could block.
std::vector<std::string> regular_files_matching(const std::string& pattern) {
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&found, globfree);
  std::vector<std::string> files;
  if (glob(pattern.c_str(), 0, nullptr, &found) != 0) return files;
  for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) files.emplace_back(path);
  }
  return files;
}

std::string without_wildcards(std::string path) {
  for (const char* mark : {"\\", "*", "?", "["}) {
    path = replace_all(path, mark, std::string("\\") + mark);
  }
  return path;
}

std::optional<std::vector<std::string>> files_below(const std::string& base, std::string pattern) {
  // Apache takes a directory for all its files.
  if (is_directory(base + pattern)) pattern += "/*";
  std::vector<std::string> files = regular_files_matching(without_wildcards(base) + pattern);
  if (!files.empty()) return files;
  const std::size_t wildcard = pattern.find_first_of(kWildcards);
  if (wildcard == std::string::npos) return std::nullopt;
  const std::string directory = base + directory_prefix(pattern.substr(0, wildcard));
  return is_directory(directory + ".") ? std::optional(files) : std::nullopt;
}

}  // namespace

std::string configuration_root(const std::string& file) {
  std::string own = directory_prefix(file);
  const std::string absolute = real_path(own + ".");
  std::string directory = own;
  for (auto left = std::count(absolute.begin(), absolute.end(), '/'); left > 0; --left) {
    for (const char* main_file : {"nginx.conf", "apache2.conf", "httpd.conf"}) {
      if (!real_path(directory + main_file).empty()) return directory;
    }
    const std::string plain = std::filesystem::path(directory + "..").lexically_normal();
    const std::string up = plain == "." ? "" : plain + (plain.ends_with('/') ? "" : "/");
    // Use the path without its "..", unless a symbolic link makes that another directory.
    directory = real_path(up + ".") == real_path(directory + "..") ? up : directory + "../";
  }
  return own;
}

std::optional<std::vector<std::string>> included_files(const Include& include,
                                                       const std::string& root) {
  if (include.pattern.starts_with('/')) return files_below("", include.pattern);
  // ModSecurity 3 starts from the including file, and Apache, like nginx, from the root.
  if (include.dialect == Dialect::modsecurity) {
    auto beside = files_below(directory_prefix(include.where.file), include.pattern);
    if (beside && !beside->empty()) return beside;
  }
  return files_below(root, include.pattern);
}

}  // namespace edgeutils::regexcost
