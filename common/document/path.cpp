#include "common/document/path.h"

#include <fmt/core.h>

#include <algorithm>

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
  return {std::string(key == "*" ? "" : key), key == "*"};
}

void add_matches(const Value& parent, const Path::Step& step, std::vector<Path::Match>& matches) {
  for (const Member& member : parent.members()) {
    if (step.each || member.name() == step.key) {
      matches.push_back({&member.value, &member.key, &parent});
    }
  }
  if (step.each) {
    for (const Value& item : parent.items()) matches.push_back({&item, nullptr, &parent});
    return;
  }
  const std::uint64_t index = to_unsigned(step.key).value_or(UINT64_MAX);
  if (index < parent.items().size()) {
    matches.push_back({&parent.items()[index], nullptr, &parent});
  }
}

void add_paths(const Value& value, std::span<const Path::Step> rest, std::vector<Path::Step>& taken,
               std::vector<Path>& paths) {
  if (rest.empty()) {
    paths.emplace_back(taken);
    return;
  }
  std::vector<Path::Match> children;
  add_matches(value, rest.front(), children);
  for (const Path::Match& child : children) {
    taken.push_back({child.key != nullptr ? std::string(child.key->text())
                                          : std::to_string(child.value - value.items().data())});
    add_paths(*child.value, rest.subspan(1), taken, paths);
    taken.pop_back();
  }
}

std::string step_text(const Path::Step& step) {
  if (step.each) return "*";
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
  std::vector<Match> matches{{&root, nullptr, nullptr}};
  for (const Step& step : steps_) {
    std::vector<Match> deeper;
    for (const Match& match : matches) add_matches(*match.value, step, deeper);
    matches = std::move(deeper);
  }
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

std::vector<Path> Path::expand(const Value& root) const {
  std::vector<Step> taken;
  std::vector<Path> paths;
  add_paths(root, steps_, taken, paths);
  return paths;
}

}  // namespace edgeutils::document
