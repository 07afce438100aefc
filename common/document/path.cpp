#include "common/document/path.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/base/units.h"

namespace edgeutils::document {
namespace {

[[noreturn]] void refuse_path(std::string_view path, std::string_view cause) {
  throw Error(Location{}, fmt::format("the path '{}' has {}", printable(path), cause),
              "write it like features.*.name, with double quotes around a key that holds a dot");
}

std::string take_quoted_key(std::string_view& rest, std::string_view path) {
  std::string key;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == '"') {
      rest.remove_prefix(at + 1);
      return key;
    }
    if (rest[at] == '\\' && at + 1 < rest.size()) ++at;
    key += rest[at];
  }
  refuse_path(path, "an unclosed quote");
}

Path::Step take_step(std::string_view& rest, std::string_view path) {
  if (rest.starts_with('"')) return {take_quoted_key(rest, path)};
  if (rest.starts_with('[')) {
    const std::size_t close = rest.find(']');
    if (close == std::string_view::npos) refuse_path(path, "an unclosed '['");
    const std::string_view index = rest.substr(1, close - 1);
    rest.remove_prefix(close + 1);
    return {std::string(index == "*" ? "" : index), index.empty() || index == "*"};
  }
  const std::string_view key = rest.substr(0, rest.find_first_of(".["));
  if (key.empty()) refuse_path(path, "an empty part");
  rest.remove_prefix(key.size());
  if (key == "**") return {.each = true, .any_depth = true};
  return {std::string(key == "*" ? "" : key), key == "*"};
}

// Follows the steps depth first. `visit` gets the trail of matches from the root to each result.
template <typename Visitor>
class PathWalk {
 public:
  explicit PathWalk(Visitor visit) : visit_(std::move(visit)) {}

  void enter(const Path::Match& match, std::span<const Path::Step> steps) {
    trail_.push_back(match);
    follow(*match.value, steps);
    trail_.pop_back();
  }

 private:
  void follow(const Value& value, std::span<const Path::Step> steps) {
    if (steps.empty()) return visit_(trail_);
    const Path::Step& step = steps.front();
    if (step.any_depth) {
      // With two `**`, there are several ways to the same value.
      if (!searched_.emplace(&value, steps.size()).second) return;
      follow(value, steps.subspan(1));
    } else {
      steps = steps.subspan(1);
    }
    for (const Member& member : value.members()) {
      if (step.each || member.name() == step.key)
        enter({&member.value, &member.key, &value}, steps);
    }
    const std::span<const Value> items = value.items();
    if (step.each) {
      for (const Value& item : items) enter({&item, nullptr, &value}, steps);
    } else if (const auto index = to_unsigned(step.key); index && *index < items.size()) {
      enter({&items[*index], nullptr, &value}, steps);
    }
  }

  Visitor visit_;
  std::vector<Path::Match> trail_;
  std::set<std::pair<const Value*, std::size_t>> searched_;
};

std::string step_text(const Path::Step& step) {
  if (step.each) return step.any_depth ? "**" : "*";
  if (!step.key.empty() && step.key.find_first_of(".*[\"=") == std::string::npos) return step.key;
  std::string quoted = "\"";
  for (const char c : step.key) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

}  // namespace

Path::Path(std::string_view text) {
  if (text == ".") return;
  std::string_view rest = text.substr(text.starts_with('.') ? 1 : 0);
  steps_.push_back(take_step(rest, text));
  while (!rest.empty()) {
    if (rest.starts_with('.')) {
      rest.remove_prefix(1);
    } else if (!rest.starts_with('[')) {
      refuse_path(text, "a missing dot");
    }
    steps_.push_back(take_step(rest, text));
  }
}

std::vector<Path::Match> Path::match(const Value& root) const {
  std::vector<Match> matches;
  PathWalk([&](const std::vector<Match>& trail) {
    matches.push_back(trail.back());
  }).enter({&root, nullptr, nullptr}, steps_);
  return matches;
}

Path Path::first(std::size_t count) const {
  std::vector<Step> steps = steps_;
  steps.resize(std::min(count, steps.size()));
  return Path(std::move(steps));
}

std::string Path::text() const {
  std::string text;
  for (const Step& step : steps_) text += (text.empty() ? "" : ".") + step_text(step);
  return text.empty() ? "." : text;
}

std::vector<std::pair<Path, const Value*>> Path::expand(const Value& root) const {
  std::vector<std::pair<Path, const Value*>> found;
  PathWalk([&](const std::vector<Match>& trail) {
    std::vector<Step> taken;
    for (const Match& match : std::span(trail).subspan(1)) {
      taken.push_back({match.key != nullptr
                           ? std::string(match.key->text())
                           : std::to_string(match.value - match.parent->items().data())});
    }
    found.emplace_back(Path(std::move(taken)), trail.back().value);
  }).enter({&root, nullptr, nullptr}, steps_);
  return found;
}

}  // namespace edgeutils::document
