#include "tools/rulecheck/checks/path_checks.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/base/units.h"
#include "common/document/json.h"
#include "tools/rulecheck/checks/selection.h"
#include "tools/rulecheck/values/value_set.h"
#include "tools/rulecheck/values/wording.h"

namespace edgeutils::rulecheck {
namespace {

class PathChecker {
 public:
  PathChecker(const Source& source, bool allow_empty, Findings& findings)
      : source_(source), allow_empty_(allow_empty), findings_(findings) {}

  void expect_a_match(const Path& path) {
    const Selection selection = select(source_, path);
    if (reaches(selection, selection.path.steps().size(), is_anything)) return;
    if (!allow_empty_ || !stops_at_an_empty_collection(selection)) {
      findings_.push_back(no_match(source_, path, selection));
    }
  }

  void require(const Path& path) {
    const Selection selection = select(source_, path);
    const bool excused = allow_empty_ && has_star(path) && stops_at_an_empty_collection(selection);
    if (!excused && !reaches(selection, selection.path.steps().size(), is_anything)) {
      Finding finding = no_match(source_, path, selection);
      finding.id = "required";
      finding.message = fmt::format("{} is required, and missing", quote(path.text()));
      return findings_.push_back(std::move(finding));
    }
    for (const Value* root : selection.roots) require_below(*root, selection.path.steps(), path);
  }

  void limit(const ItemLimit& limit, bool is_maximum) {
    each_root(limit.path, [&](const Matches& matches) {
      for (const Path::Match& match : matches) {
        if (is_full()) return;
        is_maximum ? check_maximum(match, limit) : check_minimum(match, limit);
      }
    });
  }

  void unique(const Path& path) {
    each_root(path, [&](const Matches& matches) {
      // Otherwise `--unique features` would compare one array with nothing, and always pass.
      if (!has_star(path) && std::all_of(matches.begin(), matches.end(), holds_an_array)) {
        for (const Path::Match& match : matches) report_repeats(values_or_items({match}), path);
        return;
      }
      std::vector<const Value*> values;
      for (const Path::Match& match : matches) values.push_back(match.value);
      report_repeats(values, path);
    });
  }

  void format(const FormatCheck& check) {
    each_root(check.path, [&](const Matches& matches) {
      for (const Value* value : values_or_items(matches)) {
        const std::optional<FormatFault> fault = format_fault(*value, check.format);
        if (fault)
          add("value-format", *value, check.path.text() + ": " + fault->cause, fault->hint);
      }
    });
  }

 private:
  static bool is_anything(const Value& /*value*/) { return true; }
  static bool holds_an_array(const Path::Match& match) { return match.value->is_array(); }

  template <typename Test>
  static bool reaches(const Selection& selection, std::size_t steps, const Test& test) {
    const Path path = selection.path.first(steps);
    return std::any_of(selection.roots.begin(), selection.roots.end(), [&](const Value* root) {
      const Matches matches = path.match(*root);
      return std::any_of(matches.begin(), matches.end(),
                         [&](const Path::Match& match) { return test(*match.value); });
    });
  }

  static bool stops_at_an_empty_collection(const Selection& selection) {
    for (std::size_t steps = selection.path.steps().size(); steps-- > 0;) {
      if (!reaches(selection, steps, is_anything)) continue;
      return !reaches(selection, steps,
                      [](const Value& value) { return !is_empty_document(value); });
    }
    return true;
  }

  template <typename Check>
  void each_root(const Path& path, const Check& check) {
    const Selection selection = select(source_, path);
    bool matched = false;
    for (const Value* root : selection.roots) {
      const Matches matches = selection.path.match(*root);
      matched = matched || !matches.empty();
      check(matches);
    }
    if (!matched) expect_a_match(path);
  }

  void require_below(const Value& value, std::span<const Path::Step> steps, const Path& written) {
    const Matches children = steps.empty() ? Matches() : Path({steps[0]}).match(value);
    for (const Path::Match& child : children)
      require_below(*child.value, steps.subspan(1), written);
    const bool satisfied = steps.empty() ? !value.is_null() : steps[0].each && value.is_container();
    if (satisfied || !children.empty()) return;
    add("required", value,
        fmt::format("{} is required, and {} here", quote(written.text()),
                    steps.empty() ? "null" : "missing"),
        "check whatever wrote the file");
  }

  bool is_collection(const Path::Match& match, const ItemLimit& limit, const char* id) {
    if (match.value->is_container()) return true;
    add(id, *match.value,
        fmt::format("{} is {}, and has no items to count", subject_at(limit.path),
                    shown_with_type(*match.value)),
        "give the path of an array or an object");
    return false;
  }

  void check_minimum(const Path::Match& match, const ItemLimit& limit) {
    if (!is_collection(match, limit, "min-items") || match.value->size() >= limit.count) return;
    add("min-items", heading(match),
        fmt::format("{} has {}, fewer than the minimum of {}", subject_at(limit.path),
                    count_of(*match.value), format_integer(limit.count)),
        "check that whatever wrote the file had all its input");
  }

  void check_maximum(const Path::Match& match, const ItemLimit& limit) {
    if (!is_collection(match, limit, "max-items")) return;
    const Value& collection = *match.value;
    const std::size_t size = collection.size();
    if (size == 0 || size < limit.count - limit.count / 5) return;
    const std::string has = fmt::format("{} has {}", subject_at(limit.path), count_of(collection));
    if (size <= limit.count) {
      if (warnings_ == kMaxFindings / 2) return;  // Leaves room for errors.
      ++warnings_;
      add("near-max-items", heading(match),
          fmt::format("{}, {}% of the limit of {}", has, 100 * size / limit.count,
                      format_integer(limit.count)),
          "raise the limit, in whatever reads the file too, before it is reached");
      findings_.back().severity = Severity::warning;
      return;
    }
    add("max-items", heading(match),
        fmt::format("{}, more than the limit of {}{}", has, format_integer(limit.count),
                    repetition_in(collection)),
        "check whatever wrote the file before you raise the limit");
    const Value& extra = collection.is_array() ? collection.items()[limit.count]
                                               : collection.members()[limit.count].key;
    findings_.back().related.push_back({source_.where(extra), "the first one past the limit"});
  }

  void report_repeats(const std::vector<const Value*>& values, const Path& path) {
    ValueSet seen(values.size());
    for (const Value* value : values) {
      const auto [first, is_new] = seen.insert(value);
      if (is_new || is_full()) continue;
      add("unique", *value,
          fmt::format("{} must be unique, and {} appears again", quote(path.text()),
                      value->is_container() ? quote(to_json(*value)) : shown(*value)),
          "remove or rename one of them");
      findings_.back().related.push_back({source_.where(**first), "first here"});
    }
  }

  static const Value& heading(const Path::Match& match) {
    return match.key != nullptr ? *match.key : *match.value;
  }
  [[nodiscard]] bool is_full() const { return findings_.size() >= first_ + kMaxFindings; }

  void add(const char* id, const Value& at, std::string message, std::string hint) {
    if (is_full()) return;
    findings_.push_back({.id = id,
                         .where = source_.where(at),
                         .message = std::move(message),
                         .hint = std::move(hint)});
  }

  const Source& source_;
  bool allow_empty_;
  Findings& findings_;
  std::size_t first_ = findings_.size();
  std::size_t warnings_ = 0;
};

}  // namespace

void check_paths(const Source& source, const Checks& checks, Findings& findings) {
  // Each check has its own cap on findings, so that warnings from one cannot crowd out another.
  const auto checker = [&] {
    return PathChecker(source, checks.allow_empty.value_or(false), findings);
  };
  for (const Path& path : checks.required) checker().require(path);
  for (const ItemLimit& limit : checks.min_items) checker().limit(limit, false);
  for (const ItemLimit& limit : checks.max_items) checker().limit(limit, true);
  for (const Path& path : checks.unique) checker().unique(path);
  for (const FormatCheck& check : checks.formats) checker().format(check);
  for (const Reference& reference : checks.references) {
    const std::size_t before = findings.size();
    checker().expect_a_match(reference.from);
    checker().expect_a_match(reference.to);
    if (findings.size() == before) check_reference(source, reference, findings);
  }
}

}  // namespace edgeutils::rulecheck
