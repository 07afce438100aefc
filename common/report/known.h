#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/report/findings.h"

namespace edgeutils {

struct KnownOptions {
  std::optional<std::string> path;  // --known
  bool update = false;              // --update-known
};

// What a finding is about, in terms that still hold when it moves to another line.
struct Subject {
  std::map<std::string, std::string> identity;  // "file" and "text", or "pattern" and "flags".
  std::string label;                            // Only for whoever reads the file.
  // A subject with a growth stays known wherever it is copied, as long as that gets no worse.
  // Without one, a record accepts each finding only as many times as it lists it.
  std::string growth;
};

// The findings that a project has accepted; see edgeutils-known(5). Without --known it accepts
// nothing, and under --update-known it accepts and records everything.
class KnownFindings {
 public:
  // Orders the names of growths, and gives nothing for any other text.
  using GrowthOrder = std::optional<int> (*)(std::string_view);

  // Throws Error. A file that is to be rewritten is read too, so that no other kind is overwritten.
  explicit KnownFindings(KnownOptions options, GrowthOrder order = nullptr);

  // Ask once for each finding, and report it only if the answer is false. Its subject is its file
  // and the line in its excerpt, or its message if it has no excerpt.
  bool accepts(const Finding& finding);
  bool accepts(const std::string& finding_id, const Subject& subject);

  // Call this if some input could not be read, since an update would then drop its records.
  void cancel_update();
  // Writes the file under --update-known, and otherwise says how many records were not needed.
  void finish() const;

  [[nodiscard]] std::size_t accepted() const { return accepted_; }

 private:
  struct Record {
    std::string label;
    std::string growth;
    std::multiset<std::string> findings;
    bool needed = false;
  };
  using Records = std::map<std::map<std::string, std::string>, Record>;

  void load(const std::string& path);
  void record(const std::string& finding_id, const Subject& subject);
  bool use_record(const std::string& finding_id, const Subject& subject);
  [[nodiscard]] std::string to_json() const;

  KnownOptions options_;
  GrowthOrder order_;
  Records stored_;
  Records found_;
  std::vector<std::string> other_tools_;  // Their records, as JSON.
  std::size_t accepted_ = 0;
};

}  // namespace edgeutils
