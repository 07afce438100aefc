#include "tools/rulecheck/checks/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/text.h"
#include "tools/rulecheck/values/wording.h"

namespace edgeutils::rulecheck {
namespace {

Matches all_matches(const Selection& selection, std::size_t steps) {
  const Path path = selection.path.first(steps);
  Matches all;
  for (const Value* root : selection.roots) {
    const Matches matches = path.match(*root);
    all.insert(all.end(), matches.begin(), matches.end());
  }
  return all;
}

std::string hint_for_step(const Matches& reached, const Path::Step& step) {
  constexpr std::size_t kMostCompared = 200;
  std::set<std::string> keys;
  for (const Path::Match& match : reached) {
    for (const document::Member& member : match.value->members()) {
      if (keys.size() < kMostCompared) keys.emplace(member.name());
    }
  }
  const Value& first = *reached.front().value;
  if (keys.empty() && first.size() > 0) return "this is an array: write * for each of its items";
  if (step.each && first.is_container()) {
    return fmt::format("this is {} with nothing in it; if it may be, give --allow-empty",
                       shown(first));
  }
  if (keys.empty()) return fmt::format("there is nothing inside {} here", shown(first));
  const std::string guess = did_you_mean(step.key, {keys.begin(), keys.end()});
  return guess.empty() ? fmt::format("there is no key {} here", quote(step.key)) : guess;
}

}  // namespace

bool has_star(const Path& path) {
  return std::any_of(path.steps().begin(), path.steps().end(),
                     [](const Path::Step& step) { return step.each; });
}

Path joined(const Path& first, const Path& second) {
  std::vector<Path::Step> steps = first.steps();
  steps.insert(steps.end(), second.steps().begin(), second.steps().end());
  return Path(std::move(steps));
}

Path without_first(const Path& path, std::size_t count) {
  const auto rest = std::span(path.steps()).subspan(count);
  return Path(std::vector<Path::Step>(rest.begin(), rest.end()));
}

Selection select(const Source& source, const Path& path) {
  const bool whole = path.steps().empty();
  const bool starts_with_star = !whole && path.steps()[0].each;
  if (source.is_json_lines() && (whole || starts_with_star)) return {{&source.documents}, path};
  if (source.documents.size() > 1 && !has_star(path)) {
    return {{&source.documents}, joined(Path("*"), path)};
  }
  Selection selection{.path = path};
  for (const Value& root : source.documents.items()) selection.roots.push_back(&root);
  if (source.is_table() && path.steps().size() == 1 && !starts_with_star) {
    selection.path = joined(Path("*"), path);
  }
  return selection;
}

std::vector<const Value*> values_or_items(const Matches& matches) {
  std::vector<const Value*> values;
  for (const Path::Match& match : matches) {
    if (!match.value->is_array()) values.push_back(match.value);
    for (const Value& item : match.value->items()) values.push_back(&item);
  }
  return values;
}

Finding no_match(const Source& source, const Path& written, const Selection& selection) {
  Finding finding{.id = "no-match",
                  .where = {source.name, source.first_line, 1},
                  .message = fmt::format("the path {} matches nothing", quote(written.text())),
                  .hint = "correct the path, or whatever wrote the file"};
  for (std::size_t steps = selection.path.steps().size(); steps-- > 0;) {
    const Matches reached = all_matches(selection, steps);
    if (reached.empty()) continue;
    if (reached[0].value != &source.documents) finding.where = source.where(*reached[0].value);
    finding.hint = hint_for_step(reached, selection.path.steps()[steps]);
    break;
  }
  return finding;
}

}  // namespace edgeutils::rulecheck
