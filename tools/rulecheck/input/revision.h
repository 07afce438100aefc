#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace edgeutils::rulecheck {

// Files as they were in one revision of git. Starting git costs more than checking a hundred small
// files, so each run of it also fetches some of the files that come next.
class Revision {
 public:
  // `paths` are those that will be asked for, in order.
  Revision(std::string name, std::vector<std::string> paths)
      : name_(std::move(name)), paths_(std::move(paths)) {}

  // The stored bytes, or nothing if the file is new. Throws Error if git fails, or lacks the
  // revision.
  std::optional<std::string> take(const std::string& path);

 private:
  void fetch_from(const std::string& path);

  std::string name_;
  std::vector<std::string> paths_;
  std::map<std::string, std::optional<std::string>> fetched_;
};

}  // namespace edgeutils::rulecheck
