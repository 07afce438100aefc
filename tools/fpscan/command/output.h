#pragma once

#include <string>
#include <vector>

#include "common/base/error.h"
#include "tools/fpscan/command/options.h"
#include "tools/fpscan/watch/watcher.h"

namespace edgeutils::fpscan {

// Prints the result of a scan, and gives the exit status.
Exit print_scan(const Options& options, Report report);

// Prints a watcher's rulesets: as documents, with a line on standard error for each rule that comes
// or goes; or for people, as a table at each change.
class WatchOutput {
 public:
  WatchOutput(const Options& options, std::string unit);

  void print(const Announcement& announcement);
  [[nodiscard]] Exit status() const;

 private:
  void note_changes(const std::vector<Finding>& findings, const std::string& time);

  const Options& options_;
  std::string unit_;
  std::vector<Finding> previous_;
  bool found_flood_ = false;
};

}  // namespace edgeutils::fpscan
