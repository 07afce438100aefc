#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/document/value.h"

namespace edgeutils::document {

// A dotted path such as `features.*.name`. `*` is each item or member, a number is also an index
// from 0, `**` is a value and all that lies below it, and `.` alone is the whole document. A key in
// double quotes may hold dots and stars: `labels."app.kubernetes.io/name"`. As in jq, a leading
// dot, `[]` and `[0]` are accepted.
class Path {
 public:
  struct Step {
    std::string key;
    bool each = false;
    bool any_depth = false;  // `**`; `each` is then set too.

    friend bool operator==(const Step&, const Step&) = default;
  };

  struct Match {
    const Value* value;
    const Value* key;     // Null unless the value is a member of an object.
    const Value* parent;  // Null for the whole document.
  };

  Path() = default;                      // The whole document.
  explicit Path(std::string_view text);  // Throws Error.
  explicit Path(std::vector<Step> steps) : steps_(std::move(steps)) {}

  // In document order, except that under `**` a value comes before those below it.
  [[nodiscard]] std::vector<Match> match(const Value& root) const;
  // The same, each with its own path, which has no stars: `features.3.name`.
  [[nodiscard]] std::vector<std::pair<Path, const Value*>> expand(const Value& root) const;
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] Path first(std::size_t count) const;
  [[nodiscard]] std::string text() const;
  bool operator==(const Path&) const = default;

 private:
  std::vector<Step> steps_;
};

}  // namespace edgeutils::document
