#include "tools/rulecheck/values/cells.h"

#include <algorithm>
#include <map>
#include <set>

#include "common/base/text.h"

namespace edgeutils::rulecheck {
namespace {

using document::Value;

bool is_grouped_in_threes(std::string_view digits, char separator) {
  const std::vector<std::string_view> groups =
      split(digits.substr(digits.starts_with('-') ? 1 : 0), separator);
  return groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 && groups[0][0] != '0' &&
         std::all_of(groups.begin() + 1, groups.end(),
                     [](std::string_view group) { return group.size() == 3; });
}

std::optional<Value> number_with_point(std::string_view text, char point, char separator) {
  const std::string_view whole = text.substr(0, text.find(point));
  if (whole.find(separator) != std::string_view::npos && !is_grouped_in_threes(whole, separator))
    return std::nullopt;
  std::string digits = replace_all(whole, {&separator, 1}, "");
  if (whole.size() < text.size()) digits.append(".").append(text.substr(whole.size() + 1));
  if (!Value::cell(digits).is_number()) return std::nullopt;
  return Value::number_text(digits);
}

}  // namespace

void respell_columns(Value& rows, const std::vector<std::string>& wanted) {
  std::set<std::string, std::less<>> columns;
  for (const Value& row : rows.items()) {
    for (const document::Member& cell : row.members()) {
      if (!columns.contains(cell.name())) columns.emplace(cell.name());
    }
  }
  std::map<std::string, std::string, std::less<>> spellings;
  for (const std::string& name : wanted) {
    if (columns.contains(name)) continue;
    const auto column = std::find_if(columns.begin(), columns.end(), [&](const std::string& one) {
      return equal_ignoring_case(one, name) && std::count(wanted.begin(), wanted.end(), one) == 0;
    });
    if (column != columns.end()) spellings.emplace(*column, name);
  }
  if (spellings.empty()) return;
  for (Value& row : rows.items()) {
    for (document::Member& cell : row.members()) {
      const auto spelling = spellings.find(cell.name());
      if (spelling == spellings.end()) continue;
      cell.key = Value::string(spelling->second);
      cell.key.set_position(cell.value.position());
    }
  }
}

std::optional<Value> localised_number(std::string_view text) {
  const std::string spaced = replace_all(replace_all(text, "\u00A0", " "), "\u202F", " ");
  const bool has_spaces = spaced.find(' ') != std::string::npos;
  std::optional<Value> by_point = number_with_point(spaced, '.', has_spaces ? ' ' : ',');
  std::optional<Value> by_comma = number_with_point(spaced, ',', has_spaces ? ' ' : '.');
  if (by_point && by_comma && *by_point != *by_comma) return std::nullopt;
  return by_point ? by_point : by_comma;
}

}  // namespace edgeutils::rulecheck
