#include "tools/rulecheck/values/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "common/base/text.h"
#include "tools/rulecheck/values/value_set.h"

namespace edgeutils::rulecheck {

using document::Value;

std::string shown(const Value& value) {
  constexpr std::size_t kLongestNumber = 40;
  if (value.is_string() || value.text().size() > kLongestNumber) return quote(value.text());
  return std::string(value.text().empty() ? describe(value.type()) : value.text());
}

std::string shown_with_type(const Value& value) {
  if (value.is_string()) return "the string " + shown(value);
  return value.is_number() ? "the number " + shown(value) : shown(value);
}

std::string count_of(const Value& collection) {
  return plural(collection.size(), collection.is_object() ? "key" : "item");
}

std::string subject_at(const document::Path& path) {
  return path.steps().empty() ? "the document" : quote(path.text());
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string nearest = nearest_name(name, candidates);
  return nearest.empty() || nearest == name ? "" : fmt::format("did you mean {}?", quote(nearest));
}

std::string repetition_in(const Value& collection) {
  std::unordered_map<const Value*, std::size_t, ByContent, ByContent> counts;
  for (const Value& item : collection.items()) ++counts[&item];
  const std::size_t repeats = collection.items().size() - counts.size();
  if (repeats == 0) return {};
  const bool doubled = std::all_of(counts.begin(), counts.end(),
                                   [](const auto& entry) { return entry.second == 2; });
  if (doubled) return "; every item appears twice";
  return fmt::format("; {} of them {} an earlier one", repeats,
                     repeats == 1 ? "repeats" : "repeat");
}

}  // namespace edgeutils::rulecheck
