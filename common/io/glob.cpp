#include "common/io/glob.h"

#include <fnmatch.h>

#include "common/base/text.h"
#include "common/io/path.h"

namespace edgeutils {
namespace {

bool name_matches(const std::string& pattern, std::string_view name) {
  return fnmatch(pattern.c_str(), std::string(name).c_str(), 0) == 0;
}

}  // namespace

Glob::Glob(std::string_view pattern) : directories_only_(pattern.ends_with('/')) {
  if (directories_only_) pattern.remove_suffix(1);
  if (pattern.find('/') == std::string_view::npos) parts_.emplace_back("**");
  for (const std::string_view part : split(pattern, '/')) {
    if (!part.empty() && part != ".") parts_.emplace_back(part);
  }
  // "a/**" is what lies inside a, and not a itself.
  if (!parts_.empty() && parts_.back() == "**") parts_.emplace_back("*");
}

bool Glob::matches(std::string_view path, bool is_directory) const {
  if (parts_.empty() || (directories_only_ && !is_directory)) return false;
  if (!name_matches(parts_.back(), base_name(path))) return false;
  const std::vector<std::string_view> names = split(path, '/');
  std::size_t part = 0;
  std::size_t after_stars = 0;  // Where to go on when the last `**` takes one more name.
  std::size_t name_after_stars = 0;
  for (std::size_t name = 0; name < names.size();) {
    if (part < parts_.size() && parts_[part] == "**") {
      after_stars = ++part;
      name_after_stars = name;
    } else if (part < parts_.size() && name_matches(parts_[part], names[name])) {
      ++part;
      ++name;
    } else if (after_stars == 0) {
      return false;
    } else {
      part = after_stars;
      name = ++name_after_stars;
    }
  }
  return part == parts_.size();
}

bool Glob::covers(std::string_view file) const {
  for (std::size_t slash = file.find('/', 1); slash != std::string_view::npos;
       slash = file.find('/', slash + 1)) {
    if (matches(file.substr(0, slash), true)) return true;
  }
  return matches(file);
}

}  // namespace edgeutils
